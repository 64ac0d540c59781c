"""Serves browsing by date, source, programme and name."""

from calendar import month_abbr
from collections import Counter

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from library.models import NAME_KINDS, Identity, Recording
from library.names import lookup
from newsreel.links import name_url, with_query
from newsreel.web.errors import page
from newsreel.web.parameters import Paged, Text, parse_parameters
from newsreel.web.parts.spellings import Spellings, counted_values
from search import service

HEADINGS = {
    "source": "Sources",
    "programme": "Programmes",
    "person": "People",
    "place": "Places",
    "organisation": "Organisations",
}
OVERVIEW_VALUES = 10  # under each heading
DIRECTORY_PAGE_VALUES = 120


class DirectoryParameters(Paged):
    name: Text = ""


def _listing_url(**filters: str) -> str:
    return with_query(reverse("search"), **filters, view="wall", sort="newest")


def _unit(facet: str) -> str:
    return "stories" if facet in NAME_KINDS else "recordings"


def _values(facet: str, containing: str = "") -> QuerySet | list:
    if facet in NAME_KINDS:
        return lookup.listed(facet, containing)
    return counted_values(Recording.objects.exclude(**{facet: ""}), facet, containing)


def _entry(facet: str, value: Identity | Spellings) -> tuple[str, int | str, str]:
    """Returns the value in its commonest spelling, with its count and the address of what was counted."""
    if isinstance(value, Identity):
        return value.name, value.story_count or "speaks", name_url(facet, value.name)
    return value.written[0], value.rows, with_query(reverse("recordings"), **{facet: value.written[0]}, sort="newest")


@page
def browse(request: HttpRequest) -> HttpResponse:
    groups = []
    for facet, heading in HEADINGS.items():
        if values := list(_values(facet)[: OVERVIEW_VALUES + 1]):
            entries, more = [_entry(facet, each) for each in values[:OVERVIEW_VALUES]], len(values) > OVERVIEW_VALUES
            groups.append({"facet": facet, "heading": heading, "unit": _unit(facet), "entries": entries, "more": more})
    # These come from the index, as do the lists that they lead to.
    counts: Counter[str] = Counter()
    for day, stories in service.stories_by_day().items():
        counts[f"{day // 10_000:04}-{day // 100 % 100:02}"] += stories
    del counts["0000-00"]
    years = [_year(year, counts) for year in sorted({month[:4] for month in counts}, reverse=True)]
    undated = Recording.objects.filter(date="").count()
    context = {"groups": groups, "years": years, "months": month_abbr[1:], "undated": undated}
    return render(request, "browse.html", context)


def _year(year: str, counts: dict[str, int]) -> dict[str, object]:
    months, most = [], max(counts.values())
    for month in (f"{year}-{number:02}" for number in range(1, 13)):
        count = counts.get(month, 0)
        url = count and _listing_url(since=month, until=month)
        months.append({"month": month, "count": count, "url": url, "shade": 3 * count // most})
    total = sum(count for month, count in counts.items() if month.startswith(year))
    return {"year": year, "months": months, "total": total, "url": _listing_url(since=year, until=year)}


@page
def directory(request: HttpRequest, facet: str) -> HttpResponse:
    wanted = parse_parameters(request, DirectoryParameters)
    found = wanted.of(_values(facet, wanted.name.strip()), DIRECTORY_PAGE_VALUES)
    context = {
        "heading": HEADINGS[facet],
        "unit": _unit(facet),
        "entries": [_entry(facet, each) for each in found],
        "page": found,
        "name": wanted.name,
    }
    return render(request, "directory.html", context)
