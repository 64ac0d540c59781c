"""Counts how often words were said over time, beside the hours that were searched."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from tantivy import Query

from analysis.errors import NewsreelError
from library.exports import csv_text
from search.candidates import Candidate, occurrences
from search.entries import facet_field
from search.filters import NOT_HIDDEN, filter_queries
from search.index import Snapshot, all_of, term, without
from search.parser import parse
from search.plan import QueryTerm, plan_of
from search.query import Dates, Group, Near, Node, Not, Text
from search.ranking import examined
from search.results import Chart, Filters, Period, Point, Series

MOST_QUERIES, MOST_SOURCES, MOST_PERIODS = 10, 30, 4000
LIKELY = 0.375  # the least strength of a sound-alike that is counted: about one in two such is right


class ChartTooLarge(NewsreelError):
    pass


class Tally(NamedTuple):
    key: int
    day: int  # such as 20160131, with zeros for what is not known
    mentions: int
    sound_alikes: int


def chart(
    snapshot: Snapshot, queries: Sequence[str], filters: Filters, period: Period | None, by_source: bool
) -> Chart:
    queries = [query for query in dict.fromkeys(query.strip() for query in queries) if query]
    if len(queries) > MOST_QUERIES:
        raise ChartTooLarge(f"A chart compares at most {MOST_QUERIES} queries.")
    chosen = filter_queries(filters)
    showing = filters.adverts or filters.facets.get("kind")
    days = _airtime(snapshot, all_of(chosen))
    period = period or _suitable_period(days)
    periods = _periods([first for day in days if (first := _first_day(day, period))], period)
    series = []
    for query in queries:
        tree = _literal(parse(query))
        # Parts such as source:CNN narrow the hours searched, as a filter does.
        parts = tree.parts if isinstance(tree, Group) and tree.join != "or" else ()
        narrowing = plan_of(Group("beside", tuple(part for part in parts if not any(_said(part, True)))), snapshot)
        scope = [*chosen, *narrowing.required]
        scope += [] if showing or narrowing.names_kind else [NOT_HIDDEN]
        tallies = list(_tallies(snapshot, tree, scope))
        for source, stories in _sources(snapshot, all_of(scope)) if by_source else [(None, all_of(scope))]:
            keys = set(snapshot.numbers("key", snapshot.addresses(stories))) if by_source else None
            own = [tally for tally in tallies if keys is None or tally.key in keys]
            undated = sum(tally.mentions for tally in own if not _first_day(tally.day, period))
            points = _points(periods, period, _airtime(snapshot, stories), own)
            series.append(Series(query, _written(tree), source, points, undated))
    return Chart(period, series)


def chart_csv(chart: Chart) -> str:
    """A gap has empty cells. Mentions that cannot be placed in a period get a row of their own."""
    rows: list[Sequence[object]] = [
        "query source period hours_searched stories_searched mentions stories mentions_per_hour sound_alikes".split()  # noqa: SIM905
    ]
    for series in chart.series:
        name = (series.query, "all sources" if series.source is None else series.source or "unknown")
        for point in series.points:
            rate = None if point.per_hour is None else round(point.per_hour, 4)
            searched = (point.period, round(point.hours, 4), point.searched)
            rows.append((*name, *searched, point.mentions, point.stories, rate, point.sound_alikes))
        if series.undated:
            rows.append((*name, "undated", None, None, series.undated, None, None, None))
    return csv_text(rows)


def _literal(node: Node) -> Node:
    """With each run of plain words as a phrase."""
    if isinstance(node, Group | Near):
        return replace(node, parts=tuple(map(_literal, node.parts)))
    return replace(node, manner="exact") if isinstance(node, Text) and node == Text(node.text) else node


def _said(node: Node, negated_too: bool = False) -> Iterator[Text]:
    """The parts that are looked for in the transcript."""
    if isinstance(node, Text) and not node.field:
        yield node
    for part in (
        node.parts if isinstance(node, Group | Near) else [node.part] if isinstance(node, Not) and negated_too else ()
    ):
        yield from _said(part, negated_too)


def _written(node: Node, outermost: bool = True) -> str:
    if isinstance(node, Dates):
        return f"date:{node.since}..{node.until}"
    if isinstance(node, Not):
        return f"NOT {_written(node.part, False)}"
    if isinstance(node, Text):
        text = {"plain": node.text, "exact": f'"{node.text}"', "prefix": f'"{node.text}*"'}[node.manner]
        return f"{node.field}:{text}" if node.field else f"({text})" if " " in text and node.manner == "plain" else text
    joint = f" NEAR/{node.distance} " if isinstance(node, Near) else {"and": " AND ", "or": " OR "}.get(node.join, " ")
    text = joint.join(_written(part, False) for part in node.parts)
    return text if outermost else f"({text})"


def _tallies(snapshot: Snapshot, tree: Node, scope: list[Query]) -> Iterator[Tally]:
    plan = plan_of(tree, snapshot)
    said = QueryTerm("", [way for each in plan.terms if not each.field for way in each.spellings])
    if not said.spellings:
        return
    addresses = snapshot.addresses(all_of([plan.complete, *scope]))
    for address, day in zip(addresses, snapshot.numbers("day", addresses), strict=True):
        entry = snapshot.entry(address)
        yield Tally(entry.key, day, len(occurrences(entry.said, said)), 0)
    # What sounds like one part of an AND says nothing about the whole.
    texts = list(_said(tree))
    either = isinstance(tree, Group) and tree.join == "or"
    for text in texts[:MOST_QUERIES] if len(texts) == 1 or either else ():
        loose = plan_of(Text(text.text), snapshot)
        for part in (
            (plan.complete, without(Query.all_query(), plan.complete))
            if loose.wanted and text.manner != "prefix"
            else ()
        ):
            for candidate in examined(snapshot, loose, [*scope, part], {"words", "sounds"}):
                if count := _sound_alikes(candidate, len(loose.terms)):
                    day = snapshot.numbers("day", snapshot.addresses(term("key", candidate.key), 1))[0]
                    yield Tally(candidate.key, day, 0, count)


def _sound_alikes(candidate: Candidate, terms: int) -> int:
    """The places where all the terms come together and one at least only by its sound."""
    spots = sorted(spot for spot in candidate.spots if spot.strength >= LIKELY)
    runs = (spots[start : start + terms] for start in range(len(spots)))
    return sum(
        [spot.term for spot in run] == list(range(terms))
        and run[-1].first - run[0].last <= 3 * terms
        and any(spot.how == "sound" for spot in run)
        for run in runs
    )


def _sources(snapshot: Snapshot, stories: Query) -> list[tuple[str | None, Query]]:
    field = facet_field("source")
    counted = snapshot.searcher.aggregate(stories, {"all": {"terms": {"field": field, "size": MOST_SOURCES + 1}}})
    names = sorted(bucket["key"] for bucket in counted["all"]["buckets"])
    if len(names) > MOST_SOURCES:
        raise ChartTooLarge(f"A chart shows at most {MOST_SOURCES} sources apart. Choose some with the source filter.")
    unknown = without(stories, Query.exists_query(field))
    found: list[tuple[str | None, Query]] = [(name, all_of([stories, term(field, name)])) for name in names]
    return [*found, ("", unknown)] if snapshot.count(unknown) else found


def _airtime(snapshot: Snapshot, stories: Query) -> dict[int, tuple[float, int]]:
    """The seconds and the stories of each day."""
    days = {"terms": {"field": "day", "size": 60_000}, "aggs": {"seconds": {"sum": {"field": "seconds"}}}}
    buckets = snapshot.searcher.aggregate(stories, {"days": days})["days"]["buckets"]
    return {int(bucket["key"]): (bucket["seconds"]["value"] or 0.0, bucket["doc_count"]) for bucket in buckets}


def _first_day(day: int, period: Period) -> date | None:
    """Of the period that holds this day; None when too little of the date is known."""
    year, month, number = day // 10_000, day // 100 % 100, day % 100
    try:
        known = date(year, 1 if period == "year" else month, number if period in ("day", "week") else 1)
    except ValueError:
        return None
    return known - timedelta(known.weekday() if period == "week" else 0)


def _suitable_period(days: dict[int, tuple[float, int]]) -> Period:
    """The shortest that places most stories and gives a chart of at most some 120 points."""
    dated = sum(stories for day, (_, stories) in days.items() if day)
    lengths: dict[Period, int] = {"day": 1, "week": 7, "month": 30}
    for period, length in lengths.items():
        placed = [(first, stories) for day, (_, stories) in days.items() if (first := _first_day(day, period))]
        if 2 * sum(stories for _, stories in placed) > dated and (max(placed)[0] - min(placed)[0]).days <= 120 * length:
            return period
    return "year"


def _periods(firsts: list[date], period: Period) -> list[tuple[date, date]]:
    """The first and last day of each, without a break from the earliest to the latest."""
    spans: list[tuple[date, date]] = []
    first, latest = min(firsts, default=None), max(firsts, default=date.min)
    while first and first <= latest and first.year < date.max.year:
        if len(spans) == MOST_PERIODS:
            raise ChartTooLarge(
                f"The chart would have over {MOST_PERIODS:,} points. Choose a longer period or fewer dates."
            )
        beyond = first + timedelta({"day": 1, "week": 7, "month": 31, "year": 366}[period])
        following = _first_day(beyond.year * 10_000 + beyond.month * 100 + beyond.day, period) or beyond
        spans.append((first, following - timedelta(1)))
        first = following
    return spans


def _points(
    periods: list[tuple[date, date]], period: Period, airtime: dict[int, tuple[float, int]], tallies: list[Tally]
) -> list[Point]:
    sums: dict[date | None, Counter[str]] = defaultdict(Counter)
    for day, (seconds, stories) in airtime.items():
        sums[_first_day(day, period)].update(milliseconds=round(seconds * 1000), searched=stories)
    for _, day, mentions, sound_alikes in tallies:
        sums[_first_day(day, period)].update(mentions=mentions, stories=int(mentions > 0), sound_alikes=sound_alikes)
    digits = {"year": 4, "month": 7}.get(period, 10)
    points = []
    for first, last in periods:
        total, since, until = sums[first], first.isoformat()[:digits], last.isoformat()[:digits]
        counts = (total[name] if total["searched"] else None for name in ("mentions", "stories", "sound_alikes"))
        points.append(Point(since, since, until, total["milliseconds"] / 3.6e6, total["searched"], *counts))
    return points
