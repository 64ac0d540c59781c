"""Dates as people read them. A date may be only a year, or a year and a month."""

from calendar import month_abbr
from datetime import date, timedelta


def readable_date(iso: str, with_time: bool = False) -> str:
    """Formats a date as `1 Jan 2016`, `Jan 2016` or `2016`, as far as it is known."""
    day, _, time = iso.partition("T")
    year, *rest = day.split("-")
    if not all(part.isdecimal() for part in rest) or (rest and not 1 <= int(rest[0]) <= 12):
        return iso
    words = [*(str(int(part)) for part in rest[1:]), *(month_abbr[int(part)] for part in rest[:1]), year]
    return " ".join(words) + (f", {time[:5]}" if with_time and time else "")


def periods_covering(dates: list[str]) -> list[str]:
    """Returns every day, month or year from the first date to the last.

    The unit is the finest that all dates have and a chart can hold.
    """
    first, last = min(dates), max(dates)
    precision = min(len(each) for each in dates)
    if precision >= 10 and (days := (date.fromisoformat(last[:10]) - date.fromisoformat(first[:10])).days) <= 62:
        return [str(date.fromisoformat(first[:10]) + timedelta(number)) for number in range(days + 1)]
    years = range(int(first[:4]), int(last[:4]) + 1)
    if precision >= 7 and len(years) <= 8:
        months = (f"{year:04}-{month:02}" for year in years for month in range(1, 13))
        return [month for month in months if first[:7] <= month <= last[:7]]
    return [f"{year:04}" for year in years]
