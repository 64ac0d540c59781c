"""Mentions over time: a page of its own, a panel above results, and CSV."""

from itertools import groupby
from typing import get_args

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from pydantic import BaseModel

from newsreel.web.errors import page
from newsreel.web.files.downloads import attachment
from newsreel.web.links import with_query
from newsreel.web.parameters import MAX_CHART_QUERIES, Filtered, Mentions, asked
from newsreel.web.parts import plots
from newsreel.web.parts.dates import readable_date
from newsreel.web.parts.facets import chosen_filters
from search import archive
from search.mentions import chart_csv
from search.results import Chart, Period, Point, Series


class Measure(BaseModel):
    per_hour: bool = False


def chart_of(wanted: Mentions) -> Chart:
    if not wanted.queries():
        return Chart(wanted.period or "month", [])
    return archive.mentions(wanted.queries(), wanted.filters(), wanted.period, wanted.by_source)


@page
def mentions(request: HttpRequest) -> HttpResponse:
    return render(request, "mentions.html", _context(request))


@page
def mentions_panel(request: HttpRequest) -> HttpResponse:
    return render(request, "parts/mentions.html", _context(request))


@page
def mentions_csv(request: HttpRequest) -> HttpResponse:
    return attachment(chart_csv(chart_of(asked(request, Mentions))), "mentions", "csv")


def _context(request: HttpRequest) -> dict[str, object]:
    wanted, per_hour = asked(request, Mentions), asked(request, Measure).per_hour
    chart, queries = chart_of(wanted), wanted.queries()
    ordered = sorted(chart.series, key=lambda series: series.source or "")
    sources = [(source, list(series)) for source, series in groupby(ordered, key=lambda series: series.source)]
    columns = [_columns(series, queries, wanted, per_hour) for _, series in sources]
    top = plots.round_top(max([0 if per_hour else 2, *map(plots.highest, columns)]))
    panels = [
        {"source": source, "series": series, "plot": plots.plot(drawn, top), "rows": _rows(series, wanted)}
        for (source, series), drawn in zip(sources, columns, strict=True)
        if drawn
    ]
    return {
        "wanted": wanted,
        "per_hour": per_hour,
        "fields": [*queries, ""][:MAX_CHART_QUERIES] if queries else ["", ""],
        "legend": [_totals(query, chart) for query in queries],
        "period": chart.period,
        "periods": get_args(Period),
        "panels": panels,
        "hours": sum(point.hours for _, series in sources for point in series[0].points),
        "chosen": chosen_filters(request),
    }


def _totals(query: str, chart: Chart) -> dict[str, object]:
    own = [series for series in chart.series if series.query == query]
    points = [point for series in own for point in series.points]
    return {
        "query": query,
        "mentions": sum(point.mentions or 0 for point in points),
        "sound_alikes": sum(point.sound_alikes or 0 for point in points),
        "undated": sum(series.undated for series in own),
    }


def _stories_url(series: Series, point: Point, wanted: Mentions) -> str:
    filters = wanted.model_dump(include=set(Filtered.model_fields)) | {"since": point.since, "until": point.until}
    if series.source:
        filters["source"] = series.source
    return with_query(reverse("search"), q=series.exact_query if point.mentions else series.query, **filters)


def _columns(source: list[Series], queries: list[str], wanted: Mentions, per_hour: bool) -> list[plots.Column]:
    columns = []
    for points in zip(*(series.points for series in source), strict=True):
        label, bars = readable_date(points[0].period), []
        for series, point in zip(source, points, strict=True):
            scale = (1 / point.hours if point.hours else 0) if per_hour else 1
            exact, alike = point.mentions or 0, point.sound_alikes or 0
            title = f"{series.query}, {label}: {exact} exact, {alike} sound-alike, in {point.hours:,.1f} hours"
            url = _stories_url(series, point, wanted) if exact or alike else ""
            bars.append(plots.Bar(exact * scale, url, title, queries.index(series.query), alike * scale))
        columns.append(plots.Column(label, bars, points[0].hours, gap=points[0].mentions is None))
    return columns


def _rows(source: list[Series], wanted: Mentions) -> list[tuple[Point, list[tuple[Point, str]]]]:
    return [
        (
            points[0],
            [(point, _stories_url(series, point, wanted)) for series, point in zip(source, points, strict=True)],
        )
        for points in zip(*(series.points for series in source), strict=True)
        if points[0].mentions is not None
    ]
