"""Sums the mentions and the hours searched, by period and by source.

A day is a number such as 20160131, with zeros for what is not known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import islice

from tantivy import Query

from analysis.errors import NewsreelError
from search.index.clauses import all_of, any_of, term, without
from search.index.schema import facet_field
from search.index.snapshot import Snapshot
from search.mentions.counting import MentionCounter, StoryCount
from search.results import Chart, Filters, Period, Point, Series

MAX_CHART_QUERIES = 6  # a page has a colour for each query
MAX_CHART_SOURCES = 30
MAX_CHART_POINTS = 4000  # periods in one series
Airtime = dict[int, tuple[float, int]]
"""Airtime maps each day to its seconds and its number of stories."""
# These two choose the period of a chart for which nobody chose one.
MAX_DEFAULT_POINTS = 120
MIN_FILLED_SHARE = 1 / 3  # of the points, which must have recordings
_MAX_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class ChartTooLarge(NewsreelError):
    pass


def chart(
    snapshot: Snapshot, queries: Sequence[str], filters: Filters, period: Period | None, by_source: bool
) -> Chart:
    queries = [query for query in dict.fromkeys(query.strip() for query in queries) if query]
    if len(queries) > MAX_CHART_QUERIES:
        raise ChartTooLarge(f"A chart compares at most {MAX_CHART_QUERIES} queries.")
    counters = {query: MentionCounter(snapshot, query, filters) for query in queries}
    days = _airtime(snapshot, searched := any_of(each.searched for each in counters.values()))
    period = period or suitable_period({day: stories for day, (_, stories) in days.items()})
    if len(periods := list(islice(period_ranges(list(days), period), MAX_CHART_POINTS + 1))) > MAX_CHART_POINTS:
        raise ChartTooLarge(
            f"The chart would have over {MAX_CHART_POINTS:,} points. Choose a longer period or fewer dates."
        )
    counts = {query: (each.counts(), each.hidden_counts()) for query, each in counters.items()}
    series: list[Series] = []
    for source, stories in _sources(snapshot, searched) if by_source else [(None, Query.all_query())]:
        keys = set(snapshot.keys(stories)) if by_source else None
        dated = any(first_day(day, period) for day in _airtime(snapshot, all_of([stories, searched])))
        own = []
        for query, counter in counters.items():
            shown, hidden = ([each for each in part if keys is None or each.key in keys] for part in counts[query])
            sums = _sums(_airtime(snapshot, all_of([stories, counter.searched])), shown, period)
            own.append(
                Series(
                    query,
                    counter.exact_query,
                    counter.description(),
                    source,
                    [_point(since, until, sums[first], counter.countable) for first, since, until in periods if dated],
                    undated=sums[None]["mentions"],
                    hidden=sum(each.mentions for each in hidden),
                )
            )
        if dated or not by_source or any(each.undated for each in own):
            series += own
    return Chart(period, sorted(series, key=lambda each: queries.index(each.query)))


def chart_csv(chart: Chart) -> str:
    """Formats the chart as CSV. A gap has empty cells, and mentions that fit no period get a row of their own."""
    from library.exports import csv_text  # brings the subtitle writers, which a query does not need

    searched, counted = ("hours_searched", "stories_searched"), ("mentions", "stories", "mentions_per_hour")
    rows: list[Sequence[object]] = [("query", "source", "period", *searched, *counted, "sound_alikes", "in_texts")]
    for series in chart.series:
        name = (series.query, "all sources" if series.source is None else series.source or "unknown")
        for point in series.points:
            rate = None if point.per_hour is None else round(point.per_hour, 4)
            counts = (point.mentions, point.stories, rate, point.sound_alikes, point.in_texts)
            rows.append((*name, point.period, round(point.hours, 4), point.searched, *counts))
        if series.undated:
            rows.append((*name, "undated", None, None, series.undated, None, None, None, None))
    return csv_text(rows)


def _sources(snapshot: Snapshot, stories: Query) -> list[tuple[str | None, Query]]:
    """Returns the sources that the stories come from, each with the query for all its own stories."""
    field = facet_field("source")
    counted = snapshot.searcher.aggregate(stories, {"all": {"terms": {"field": field, "size": MAX_CHART_SOURCES + 1}}})
    names = sorted(bucket["key"] for bucket in counted["all"]["buckets"])
    if len(names) > MAX_CHART_SOURCES:
        raise ChartTooLarge(
            f"A chart shows at most {MAX_CHART_SOURCES} sources apart. Choose some with the source filter."
        )
    unknown = without(Query.all_query(), Query.exists_query(field))
    found: list[tuple[str | None, Query]] = [(name, term(field, name)) for name in names]
    return [*found, ("", unknown)] if snapshot.count(all_of([stories, unknown])) else found


def _airtime(snapshot: Snapshot, stories: Query) -> Airtime:
    days = {"terms": {"field": "day", "size": 60_000}, "aggs": {"seconds": {"sum": {"field": "seconds"}}}}
    buckets = snapshot.searcher.aggregate(stories, {"days": days})["days"]["buckets"]
    return {int(bucket["key"]): (bucket["seconds"]["value"] or 0.0, bucket["doc_count"]) for bucket in buckets}


def _sums(airtime: Airtime, counts: Sequence[StoryCount], period: Period) -> dict[date | None, Counter[str]]:
    sums: dict[date | None, Counter[str]] = defaultdict(Counter)
    for day, (seconds, stories) in airtime.items():
        sums[first_day(day, period)].update(milliseconds=round(seconds * 1000), searched=stories)
    for _, day, aired, mentions, alike in counts:
        in_texts = 0 if aired else mentions
        sums[first_day(day, period)].update(
            mentions=mentions, stories=int(mentions > 0), sound_alikes=alike, in_texts=in_texts
        )
    return sums


def _point(since: str, until: str, sums: Counter[str], countable: bool) -> Point:
    hours = sums["milliseconds"] / 3.6e6
    searched = (since or "all", since, until, hours, sums["searched"])
    if not (sums["searched"] and countable):
        return Point(*searched)
    per_hour = (sums["mentions"] - sums["in_texts"]) / hours if hours else None
    return Point(*searched, sums["mentions"], sums["stories"], sums["sound_alikes"], sums["in_texts"], per_hour)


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
