"""Serves the page of one person, place or organisation: what they said, and what was said about them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import Any, Literal, NamedTuple

from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.text.entities.spellings import is_lone
from analysis.timeline import Word, join_words
from library.models import NAME_KINDS, Identity, Mention, Name, NameEdit, Recording, Soundbite
from library.names import lookup, profile
from library.names.profile import Companion
from library.names.soundbites import stems_of
from library.wording import counted
from newsreel.links import name_address, name_url
from newsreel.web.errors import BadRequest, page
from newsreel.web.lookups import find_event, find_identity
from newsreel.web.parameters import Paged, Text, parse_parameters
from newsreel.web.parts import plots
from newsreel.web.parts.cards import Card, listed_stories
from newsreel.web.parts.labels import readable_date

PAGE_STORIES = 24
PAGE_SOUNDBITES = 30
FIRST_SOUNDBITES = 3  # above the stories
SHOWN_WORDS = 80  # of a soundbite
FIRST_WORDS = 35  # of one of those above the stories
COMPANIONS = 6  # on each side of the graph
MAX_EVENTS = 6
MAX_ROLES = 4
MAX_SIMILAR = 8


class NameParameters(Paged):
    name: Text = ""
    view: Literal["about", "said"] = "about"
    q: Text = ""
    when: Text = ""
    beside: Text = ""  # a kind and a name, with a colon between
    event: Text = ""


class Node(NamedTuple):
    identity: Identity
    stories: int
    url: str  # of the stories that they share
    y: float  # percent
    width: float  # of its edge, in pixels


class ShownSoundbite(NamedTuple):
    row: Soundbite
    card: Card
    runs: list[tuple[str, bool]]  # words, and whether they were searched for


@page
def named(request: HttpRequest, kind: str, address: str = "") -> HttpResponse:
    wanted = parse_parameters(request, NameParameters)
    identity = find_identity(kind, address or wanted.name)
    event = find_event(wanted.event) if wanted.event else None
    context, event_id = _head(identity) | {"wanted": wanted, "event": event}, event.id if event else ""
    if identity.removed:
        return render(request, "name/removed.html", context)
    if kind == "person" and (wanted.view == "said" or not identity.story_count):
        found = wanted.of(profile.soundbites(identity, wanted.q, event_id), PAGE_SOUNDBITES)
        soundbites = _shown(list(found), wanted.q)
        has_media = any(each.card.story.recording.has_media for each in soundbites)
        return render(
            request, "name/said.html", context | {"page": found, "soundbites": soundbites, "has_media": has_media}
        )
    return render(request, "name/about.html", context | _about(identity, wanted, event_id))


def _head(identity: Identity) -> dict[str, Any]:
    spellings = sorted(identity.spellings.all(), key=lambda each: (-each.uses, each.text))
    edits = NameEdit.objects.filter(id__in={number for each in spellings for number in each.edits})
    return {
        "identity": identity,
        "url": name_url(identity.kind, identity.name),
        "api": f"/api/names/{identity.kind}/{name_address(identity.kind, identity.name)}",
        "filter": f'{identity.kind}:"{identity.name.replace(chr(34), "")}"',
        "spellings": [each for each in spellings if each.forms],
        "other_forms": sorted(
            {
                form.casefold(): form
                for each in spellings
                for form in each.forms
                if form.casefold() != identity.name.casefold()
            }.values()
        ),
        "is_wikidata": bool(re.fullmatch(r"Q\d+", identity.identifier)),
        "is_open": identity.kind == "person" and is_lone(identity.name),
        "roles": profile.roles(identity, MAX_ROLES),
        "similar": lookup.similar(identity)[:MAX_SIMILAR],
        "events": profile.events(identity, MAX_EVENTS),
        "removal": edits.filter(action=NameEdit.Action.REMOVE).last() if identity.removed else None,
    }


def _about(identity: Identity, wanted: NameParameters, event_id: str) -> dict[str, Any]:
    kind, _, name = wanted.beside.partition(":")
    if wanted.beside and kind not in NAME_KINDS:
        raise BadRequest("This address is not valid (beside: give a kind and a name, such as place:Cairo).")
    beside = find_identity(kind, name) if wanted.beside else None
    found = wanted.of(profile.naming(identity, wanted.when, beside, event_id), PAGE_STORIES)
    stories = listed_stories().in_bulk([row.story_id for row in found])
    mentions = Mention.objects.filter(story__in=stories).values_list("spelling__identity", "story", "surname", "text")
    spelt = {story: surname or text for own, story, surname, text in mentions if own == identity.id}
    days = profile.stories_by_day(identity)
    columns = _over_time(identity, days)
    return {
        "page": found,
        "beside": beside,
        "cards": [
            (Card(story, query=f'"{spelt.get(story.id, "")}"'), _remark(row, spelt.get(story.id, "")))
            for row in found
            if (story := stories.get(row.story_id))
        ],
        "plain": all(story.icon is None for story in stories.values()),
        "dates": list(dict.fromkeys([min(days), max(days)])) if days else [],
        "columns": columns,
        "plot": plots.plot(columns, plots.axis_maximum(max(2, plots.highest(columns)))) if columns else None,
        "graph": _graph(identity, profile.companions(identity, COMPANIONS)),
        "soundbites": _shown(list(profile.soundbites(identity)[:FIRST_SOUNDBITES]), "", FIRST_WORDS),
    }


def _remark(name: Name, spelt: str) -> str:
    if name.inferred:
        return f"says only “{spelt}”; inferred from its {name.basis}"
    return "added by an editor" if name.basis else ""


def _shown(rows: Sequence[Soundbite], query: str, most: int = SHOWN_WORDS) -> list[ShownSoundbite]:
    stories = listed_stories().in_bulk([row.story_id for row in rows])
    return [
        ShownSoundbite(row, Card(story, row.start, query), _excerpt(words, query, story.recording.language, most))
        for row, words in zip(rows, profile.words_of_each(rows), strict=True)
        if (story := stories.get(row.story_id))
    ]


def _excerpt(words: Sequence[Word], query: str, language: str, most: int) -> list[tuple[str, bool]]:
    """Returns a soundbite's first words, or those around its first hit. An ellipsis shows where there are more."""
    sought = {stem for part in profile.query_parts(query, language) for stem in part}
    hits = [bool(sought and sought.intersection(stems_of([word.text], language))) for word in words]
    first = max(0, min(hits.index(True) - most // 3, len(words) - most)) if any(hits) else 0
    shown = list(zip(words, hits, strict=True))[first : first + most]
    runs = [(join_words(word for word, _ in run), hit) for hit, run in groupby(shown, lambda pair: pair[1])]
    return [("…", False)] * (first > 0) + runs + [("…", False)] * (first + most < len(words))


def _graph(identity: Identity, sides: Sequence[list[Companion]]) -> list[list[Node]]:
    """Lays each side out as a column of equal rows, centred on the taller one."""
    rows = max(map(len, sides))
    most = max((each.stories for side in sides for each in side), default=0)
    return [
        [
            Node(
                other,
                stories,
                name_url(identity.kind, identity.name, beside=f"{other.kind}:{other.name}"),
                100 * (place + 0.5 + (rows - len(side)) / 2) / rows,
                1 + 5 * stories / max(most, 3),
            )
            for place, (other, stories) in enumerate(side)
        ]
        for side in sides
        if rows
    ]


def _over_time(identity: Identity, days: Mapping[str, int]) -> list[plots.Column]:
    periods = _periods_covering(list(days)) if days else []
    if len(periods) < 2:
        return []
    counts: Counter[str] = Counter()
    for day, stories in days.items():
        counts[day[: len(periods[0])]] += stories
    recorded = set(Recording.objects.values_list(Substr("date", 1, len(periods[0])), flat=True).distinct())
    columns = []
    for period in periods:
        label, url = readable_date(period), name_url(identity.kind, identity.name, when=period)
        bar = plots.Bar(
            counts[period], f"{url}#stories", f"{label}: {counted(counts[period], 'story', 'stories')}", colour=1
        )
        columns.append(plots.Column(label, [bar], gap=period not in recorded))
    return columns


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
