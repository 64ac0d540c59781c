"""Divides time into the periods of a chart."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from search.results import Period

# These two choose the period of a chart for which nobody chose one.
MAX_DEFAULT_POINTS = 120
MIN_FILLED_SHARE = 1 / 3  # of the points, which must have recordings
_MAX_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class Slot(NamedTuple):
    """A slot is a time of broadcast, to the hour at best."""

    day: int  # such as 20160131, with zeros for what is not known
    hour: int | None = None


def slot_of(moment: datetime) -> Slot:
    return Slot(moment.year * 10_000 + moment.month * 100 + moment.day, moment.hour)


@lru_cache(maxsize=4096)
def period_start(slot: Slot, period: Period) -> datetime | None:
    """Returns the start of the period that holds the slot, or None when too little of its time is known."""
    if period == "all":
        return datetime.min
    year, month, number = slot.day // 10_000, slot.day // 100 % 100, slot.day % 100
    try:
        known = datetime(year, 1 if period == "year" else month, 1 if period in ("month", "year") else number)
    except ValueError:
        return None
    if period == "hour":
        return None if slot.hour is None else known.replace(hour=slot.hour)
    return known - timedelta(known.weekday() if period == "week" else 0)


def suitable_period(stories: Mapping[int, int]) -> Period:
    """Returns the shortest period, from a day up, that places most of the dated stories and is comfortable to read.

    `stories` has the number of stories of each day.
    """
    dated = sum(count for day, count in stories.items() if day)
    shorter: tuple[Period, ...] = ("day", "week", "month")
    for period in shorter:
        placed = {day: first for day in stories if (first := period_start(Slot(day), period))}
        if 2 * sum(stories[day] for day in placed) > dated:
            points = (max(placed.values()) - min(placed.values())).days / _MAX_DAYS[period] + 1
            if points <= min(MAX_DEFAULT_POINTS, len(set(placed.values())) / MIN_FILLED_SHARE):
                return period
    return "year" if dated else "all"


def period_ranges(slots: Sequence[Slot], period: Period) -> Iterator[tuple[datetime, str, str]]:
    """Yields each period's start and the dates that select it, from the earliest slot to the latest.

    There is no break between them, except that hours skip the days without a slot.
    """
    firsts = sorted({first for slot in slots if (first := period_start(slot, period))})
    if period == "all":
        yield datetime.min, "", ""
    elif period == "hour":
        days = dict.fromkeys(first.replace(hour=0) for first in firsts)
        for hour in (day.replace(hour=number) for day in days for number in range(24)):
            if firsts[0] <= hour <= firsts[-1]:
                yield hour, f"{hour:%Y-%m-%dT%H}:00", f"{hour:%Y-%m-%dT%H}:59"
    elif firsts:
        first, digits = firsts[0], {"year": 4, "month": 7}.get(period, 10)
        while first <= firsts[-1] and first.year < datetime.max.year:
            beyond = first + timedelta(_MAX_DAYS[period])
            following = period_start(slot_of(beyond), period) or beyond
            yield first, first.isoformat()[:digits], (following - timedelta(1)).isoformat()[:digits]
            first = following
