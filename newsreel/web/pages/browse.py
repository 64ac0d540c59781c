"""Serves browsing by date, source, programme and name, and the page of one person, place or organisation."""

from calendar import month_abbr
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from django.db.models import QuerySet
from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from library.models import Name, Recording, Story
from newsreel.links import with_query
from newsreel.web.errors import NotFound, page
from newsreel.web.parameters import Paged, Text, parse_parameters
from newsreel.web.parts import plots
from newsreel.web.parts.cards import Card, listed_stories
from newsreel.web.parts.labels import readable_date
from newsreel.web.parts.spellings import Spellings, commonest_names, counted_values, spellings_of
from search import service

HEADINGS = {
    "source": "Sources",
    "programme": "Programmes",
    "person": "People",
    "place": "Places",
    "organisation": "Organisations",
}
NAME_KINDS = ("person", "place", "organisation")
OVERVIEW_VALUES = 10  # under each heading
DIRECTORY_PAGE_VALUES = 120
NAME_PAGE_STORIES = 24
RELATED_NAMES = 12
_LATEST_FIRST = ("-recording__date", "recording_id", "-start")
_RELATED_NAME_STORIES = 200  # a name's latest stories, from which related names are drawn


class DirectoryParameters(Paged):
    name: Text = ""


class NameParameters(DirectoryParameters):
    when: Text = ""


def name_url(kind: str, name: str, when: str = "") -> str:
    return with_query(reverse("named", args=[kind]), name=name, when=when)


def _listing_url(**filters: str) -> str:
    return with_query(reverse("search"), **filters, view="wall", sort="newest")


def _unit(facet: str) -> str:
    return "stories" if facet in NAME_KINDS else "recordings"


def _values(facet: str, containing: str = "") -> list[Spellings]:
    if facet in NAME_KINDS:
        return counted_values(Name.objects.filter(kind=facet), "name", containing)
    return counted_values(Recording.objects.exclude(**{facet: ""}), facet, containing)


def _entries(facet: str, values: Iterable[Spellings]) -> list[tuple[str, int, str]]:
    """Returns each value in its commonest spelling, with its count and the address of what was counted."""
    entries = []
    for written, count in values:
        if facet not in NAME_KINDS:
            url = with_query(reverse("recordings"), **{facet: written[0]}, sort="newest")
        else:
            url = name_url(facet, written[0])
            # One story may have two spellings.
            count = count if len(written) == 1 else _stories_naming(facet, written).count()
        entries.append((written[0], count, url))
    return entries


def _stories_naming(kind: str, spellings: list[str]) -> QuerySet[Story]:
    return Story.objects.filter(id__in=Name.objects.filter(kind=kind, name__in=spellings).values("story"))


@page
def browse(request: HttpRequest) -> HttpResponse:
    groups = []
    for facet, heading in HEADINGS.items():
        if values := _values(facet):
            entries, more = _entries(facet, values[:OVERVIEW_VALUES]), len(values) > OVERVIEW_VALUES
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
        "entries": _entries(facet, found),
        "page": found,
        "name": wanted.name,
    }
    return render(request, "directory.html", context)


@page
def named(request: HttpRequest, kind: str) -> HttpResponse:
    wanted = parse_parameters(request, NameParameters)
    spellings = spellings_of(Name.objects.filter(kind=kind), "name", wanted.name)
    dated = list(_stories_naming(kind, spellings).order_by(*_LATEST_FIRST).values_list("id", "recording__date"))
    if not dated:
        raise NotFound(f"No story names “{wanted.name}”.")
    found = wanted.of([story for story, day in dated if day.startswith(wanted.when)], NAME_PAGE_STORIES)
    stories = listed_stories().filter(id__in=list(found)).order_by(*_LATEST_FIRST)
    others = Name.objects.filter(story__in=[story for story, _ in dated[:_RELATED_NAME_STORIES]]).exclude(
        name__in=spellings
    )
    dates = [day for _, day in dated if day]
    context = {
        "kind": kind,
        "name": wanted.name,
        "when": wanted.when,
        "total": len(dated),
        "dates": dates,
        "plot": _over_time(kind, wanted.name, dates),
        "cards": [Card(story, query=f'"{wanted.name}"') for story in stories],
        "plain": all(story.icon is None for story in stories),
        "page": found,
        "names": commonest_names(others, RELATED_NAMES),
    }
    return render(request, "named.html", context)


def _over_time(kind: str, name: str, dates: list[str]) -> plots.Plot | None:
    periods = _periods_covering(dates) if dates else []
    if len(periods) < 2:
        return None
    counts = Counter(day[: len(periods[0])] for day in dates)
    recorded = set(Recording.objects.values_list(Substr("date", 1, len(periods[0])), flat=True).distinct())
    columns = []
    for period in periods:
        label, count = readable_date(period), counts[period]
        title = f"{label}: {count} {'story' if count == 1 else 'stories'}"
        bar = plots.Bar(count, name_url(kind, name, period), title, colour=1)
        columns.append(plots.Column(label, [bar], gap=period not in recorded))
    return plots.plot(columns, plots.axis_maximum(max(2, plots.highest(columns))))


def _periods_covering(dates: list[str]) -> list[str]:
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
