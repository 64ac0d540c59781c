"""The list of recordings, one recording as a whole, and the warning before it is deleted."""

from typing import Literal

from django.db.models import Count, Exists, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.summaries.extracts.summary import outline
from ingest.models import OPEN, Job
from library import results
from library.edits import METADATA_FIELDS
from library.models import Recording, Story
from newsreel.web.errors import page
from newsreel.web.lookups import find_recording
from newsreel.web.pages.corrections import actions
from newsreel.web.parameters import RECORDING_ORDERS, Listing, Paged, asked
from newsreel.web.parts.cards import Card, filmstrip, shots_of
from newsreel.web.parts.facets import MEDIUM_NAMES
from newsreel.web.parts.languages import LANGUAGES
from newsreel.web.parts.timeline import timeline_of, waveform_path
from search.results import HIDDEN_KINDS

PAGE_SIZE, STORIES_PAGE, STRIP_FRAMES = 40, 40, 8
_ORDER_NAMES = {"added": "Last added", "newest": "Newest", "oldest": "Oldest", "name": "By name"}


class Overview(Paged):
    view: Literal["stories", "outline"] = "stories"
    q: str = ""


@page
def recordings(request: HttpRequest) -> HttpResponse:
    wanted = asked(request, Listing)
    found = wanted.of(wanted.recordings().values_list("id", flat=True), PAGE_SIZE)
    stories, work = Story.objects.filter(recording=OuterRef("id")), Job.objects.filter(original=OuterRef("original"))
    pictured = stories.exclude(icon=None)
    rows = Recording.objects.filter(id__in=list(found)).annotate(
        story_count=Subquery(stories.order_by().values("recording").annotate(count=Count("*")).values("count")),
        icon=Subquery(pictured.exclude(kind__in=(*HIDDEN_KINDS, "other")).values("icon")[:1]),
        any_icon=Subquery(pictured.values("icon")[:1]),
        working=Exists(work.filter(state__in=OPEN)),
        failed=Exists(work.filter(state=Job.State.FAILED)),
    )
    context = {"page": found, "rows": rows.order_by(*RECORDING_ORDERS[wanted.sort]), "wanted": wanted}
    context |= {"media": MEDIUM_NAMES, "orders": _ORDER_NAMES}
    return render(request, "recordings.html", context)


def overview(request: HttpRequest, recording: Recording) -> HttpResponse:
    wanted = asked(request, Overview)
    query = wanted.q
    work = list(recording.original.jobs.exclude(state=Job.State.DONE).order_by("phase"))
    rows: list[dict[str, object]]
    if wanted.view == "outline":
        found = wanted.of(recording.stories.exclude(kind__in=(*HIDDEN_KINDS, "other")), STORIES_PAGE)
        lines = outline([story.description for story in found])
        rows = [{"card": Card(story, query=query), "line": line} for story, line in zip(found, lines, strict=True)]
    else:
        found = wanted.of(recording.stories.defer("description_json", "abstract"), STORIES_PAGE)
        shots = shots_of(list(found))
        rows = [
            {"card": Card(story, query=query), "frames": filmstrip(story, shots[story.id], STRIP_FRAMES)}
            for story in found
        ]
    context = {
        "recording": recording,
        "q": query,
        "view": wanted.view,
        "page": found,
        "rows": rows,
        "timeline": timeline_of(recording),
        "waveform": waveform_path(recording),
        "details": [(field, getattr(recording, field)) for field in METADATA_FIELDS],
        "extra": list(recording.extra.items()),
        "info": results.MEDIA.of(recording),
        "offline": recording.original.path() is None,
        "speechless": recording.stories.exists() and not recording.stories.filter(paragraphs__text__gt="").exists(),
        "work": work,
        "working": any(job.state in OPEN for job in work),
        "notes": recording.notes.order_by("start", "id")[:100],
        "actions": actions(recording.edits.all(), 8),
        "languages": LANGUAGES,
    }
    return render(request, "recording.html", context)


@page
def deletion_warning(request: HttpRequest, recording_id: str) -> HttpResponse:
    recording = find_recording(recording_id)
    context = {
        "recording": recording,
        "stories": recording.stories.count(),
        "edits": recording.edits.filter(undone=False).count(),
        "notes": recording.notes.order_by("start"),
        "clips": recording.clips.select_related("collection"),
        "uploaded": any(copy.uploaded for copy in recording.original.copies.all()),
    }
    return render(request, "delete.html", context)
