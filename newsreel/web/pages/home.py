"""Serves the front page, which shows the latest stories as pictures."""

from collections import Counter

from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ingest.queue.backlog import backlog
from library.models import Name, Recording, Story
from newsreel.web.errors import page
from newsreel.web.parts.cards import Card, listed_stories, news_stories
from newsreel.web.parts.labels import LANGUAGES
from newsreel.web.parts.spellings import commonest_names

VIDEO_STORIES = 17
OTHER_STORIES = 8  # or three times as many in an archive without video
MAX_NAMES = 14


@page
def home(request: HttpRequest) -> HttpResponse:
    if not Story.objects.exists():
        return render(request, "welcome.html", {"backlog": backlog(), "languages": LANGUAGES})
    pictured = _latest(Q(kind=Recording.Kind.VIDEO), VIDEO_STORIES)
    others = _latest(~Q(kind=Recording.Kind.VIDEO), OTHER_STORIES if pictured else 3 * OTHER_STORIES)
    names = Name.objects.filter(story__in=[card.story.id for card in pictured + others])
    totals = Recording.objects.aggregate(
        recordings=Count("id"), seconds=Sum("length", filter=~Q(kind=Recording.Kind.TEXT), default=0.0)
    )
    context = {
        "pictured": pictured,
        "others": others,
        "names": commonest_names(names, MAX_NAMES),
        "totals": totals | {"stories": Story.objects.count()},
    }
    return render(request, "home.html", context)


def _latest(which: Q, count: int) -> list[Card]:
    """Returns the latest stories by broadcast date or, lacking one, the day of arrival.

    Recordings take turns, so that none fills the page.
    """
    recordings = Recording.objects.filter(which, length__gt=0).only("date", "added_at")
    found = {*recordings.order_by("-date")[:count], *recordings.filter(date="").order_by("-added_at")[:count]}
    newest = sorted(found, key=lambda each: (each.date or each.added_at.isoformat(), each.added_at), reverse=True)
    places = {recording.id: place for place, recording in enumerate(newest[:count])}
    titled = news_stories().exclude(title="")
    stories = titled if titled.filter(recording__in=places).exists() else listed_stories()
    turns: Counter[str] = Counter()
    ranked = []
    for story_id, recording_id in stories.filter(recording__in=places).values_list("id", "recording_id"):
        ranked.append((places[recording_id] + 1.5 * turns[recording_id], story_id))
        turns[recording_id] += 1
    chosen = [story_id for _, story_id in sorted(ranked)[:count]]
    rows = listed_stories().in_bulk(chosen)
    return [Card(rows[story_id]) for story_id in chosen if story_id in rows]
