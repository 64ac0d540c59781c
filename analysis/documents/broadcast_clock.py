"""Tells when a moment of a recording went on air."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from analysis.timeline import Seconds

ZONE_FIELD = "time zone"  # among a recording's own fields
UNDATED_INSTANT = 2**35 - 1  # seconds, beyond those of any date
ZONE_REACH_SECONDS = 14 * 3600  # by which a clock whose zone is unknown may differ from UTC
_ZONE_FIELD_NAMES = re.compile(r"time[ _-]?zone|tz", re.IGNORECASE)
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+])([01]?\d)(?::?([0-5]\d))?")
_EPOCH = datetime(1600, 1, 1)
_FIRST_MOMENT = "0001-01-01T00:00:00"


class BroadcastClock(NamedTuple):
    """A broadcast clock is the broadcaster's own, as it stood at the start of a recording."""

    date: str = ""  # ISO 8601, as far as it is known, with no zone
    zone: str = ""  # as it was written, such as "UTC", "-05:00" or "America/New_York"
    runs: bool = True  # it does not for a text, whose axis counts characters

    @property
    def tells_time(self) -> bool:
        return "T" in self.date

    @property
    def knows_zone(self) -> bool:
        return _zone_named(self.zone) is not None

    def reading(self, at: Seconds) -> datetime:
        """Returns what the clock showed at this moment. Without a time of day, that is the start of the date."""
        return first_moment(self.date) + timedelta(seconds=int(at) if self.runs and self.tells_time else 0)

    def aired(self, at: Seconds) -> str:
        """Returns the moment in ISO 8601, with its offset where that is known. It is empty without a time of day."""
        return self._zoned(at).isoformat() if self.tells_time else ""

    def aired_or_date(self, at: Seconds) -> str:
        """Returns the moment in ISO 8601, as far as it is known."""
        return self.aired(at) or self.date

    def zone_name(self, at: Seconds) -> str:
        """Returns a name such as "EST" or "UTC-05:00". A zone that cannot be read is given as it was written."""
        return self._zoned(at).tzname() or self.zone

    def instant(self, at: Seconds) -> int:
        """Returns seconds that compare between zones. A clock whose zone is unknown is taken to show UTC."""
        if not self.date:
            return UNDATED_INSTANT
        offset = self._zoned(at).utcoffset() if self.tells_time else None
        return clock_seconds(self.reading(at)) - int(offset.total_seconds() if offset else 0)

    def bounds(self, at: Seconds, zones_differ: bool) -> tuple[int, int]:
        """Returns the first and last instants that a moment may be, beside clocks of its own zone or of others."""
        first = self.instant(at)
        last = clock_seconds(last_moment(self.date)) if self.date and not self.tells_time else first
        doubt = ZONE_REACH_SECONDS if zones_differ and not (self.tells_time and self.knows_zone) else 0
        return first - doubt, last + doubt

    def _zoned(self, at: Seconds) -> datetime:
        # The offset of the start holds throughout, since a recording runs on when the clocks are changed.
        start = self.reading(0).replace(tzinfo=_zone_named(self.zone))
        offset = start.utcoffset()
        if offset is None:
            return self.reading(at)
        return self.reading(at).replace(tzinfo=timezone(offset, start.tzname() or ""))


def zone_among(fields: Mapping[str, str]) -> str:
    """Returns the time zone that a recording's own fields give, or an empty string."""
    return next((value for name, value in fields.items() if value and _ZONE_FIELD_NAMES.fullmatch(name)), "")


def first_moment(date: str) -> datetime:
    """Returns when a date of any precision, from `2016` to `2016-01-31T18:00:30`, begins."""
    return datetime.fromisoformat(date + _FIRST_MOMENT[len(date) :])


def last_moment(date: str) -> datetime:
    """Returns the last second of a date of any precision."""
    first = first_moment(date)
    if len(date) == len("2016") or date[4:] == "-12":
        first = first.replace(month=12, day=31)
    elif len(date) == len("2016-01"):
        first = first.replace(month=first.month + 1) - timedelta(days=1)
    known = first.isoformat()[: max(len(date), len("2016-01-31"))]
    return datetime.fromisoformat(known + datetime.max.isoformat(timespec="seconds")[len(known) :])


def clock_seconds(reading: datetime) -> int:
    """Turns a clock's reading into a number, which the index can compare."""
    return (reading - _EPOCH) // timedelta(seconds=1)


def reading_of(seconds: int) -> datetime:
    """Reverses `clock_seconds`."""
    return _EPOCH + timedelta(seconds=seconds)


@lru_cache(maxsize=256)
def _zone_named(name: str) -> tzinfo | None:
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    try:
        # An abbreviation such as IST or CST stands for several zones.
        return ZoneInfo(name) if "/" in name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
