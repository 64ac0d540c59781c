"""Days, weeks, months and years. A day is a number such as 20160131, with zeros for what is not known."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from search.results import Period

# These two choose the period of a chart for which nobody chose one.
MAX_DEFAULT_POINTS = 120
MIN_FILLED_SHARE = 1 / 3  # of the points, which must have recordings
_MAX_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


def first_day(day: int, period: Period) -> date | None:
    """Returns the first day of the period that holds this day, or None when too little of the date is known."""
    if period == "all":
        return date.min
    year, month, number = day // 10_000, day // 100 % 100, day % 100
    try:
        known = date(year, 1 if period == "year" else month, number if period in ("day", "week") else 1)
    except ValueError:
        return None
    return known - timedelta(known.weekday() if period == "week" else 0)


def suitable_period(stories: Mapping[int, int]) -> Period:
    """Returns the shortest period that places most of the dated stories and is comfortable to read.

    `stories` has the number of stories of each day.
    """
    dated = sum(count for day, count in stories.items() if day)
    shorter: tuple[Period, ...] = ("day", "week", "month")
    for period in shorter:
        placed = {day: first for day in stories if (first := first_day(day, period))}
        if 2 * sum(stories[day] for day in placed) > dated:
            points = (max(placed.values()) - min(placed.values())).days / _MAX_DAYS[period] + 1
            if points <= min(MAX_DEFAULT_POINTS, len(set(placed.values())) / MIN_FILLED_SHARE):
                return period
    return "year" if dated else "all"


def period_ranges(days: Sequence[int], period: Period) -> Iterator[tuple[date, str, str]]:
    """Yields each period's first day and the dates that select it, without a break from the earliest to the latest."""
    if period == "all":
        yield date.min, "", ""
        return
    firsts = [first for day in days if (first := first_day(day, period))]
    first, latest = min(firsts, default=None), max(firsts, default=date.min)
    digits = {"year": 4, "month": 7}.get(period, 10)
    while first and first <= latest and first.year < date.max.year:
        beyond = first + timedelta(_MAX_DAYS[period])
        following = first_day(beyond.year * 10_000 + beyond.month * 100 + beyond.day, period) or beyond
        yield first, first.isoformat()[:digits], (following - timedelta(1)).isoformat()[:digits]
        first = following
