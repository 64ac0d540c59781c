"""Pieces of recordings played one after another: skims, and collections of clips."""

from collections.abc import Sequence
from itertools import groupby

from django.db.models import Count, F, OuterRef, Q, Subquery, Sum
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.timeline import Span
from library import results
from library.edl import Event, edl
from library.models import Clip, Collection, Paragraph, Result
from newsreel.web import summaries
from newsreel.web.cards import Card
from newsreel.web.downloads import attachment, rendered
from newsreel.web.errors import NotFound, page
from newsreel.web.parameters import At, Search, SkimLength, asked, find_story

SKIM_LENGTHS = {"30": "30 seconds", "60": "1 minute", "120": "2 minutes", "tenth": "A tenth", "quarter": "A quarter"}


def _skim_of_results(request: HttpRequest) -> tuple[list[summaries.Piece], Search, SkimLength]:
    search = asked(request, Search)
    length = asked(request, SkimLength) if request.GET.get("length") else SkimLength(length="60")
    return summaries.results_skim(search, length), search, length


@page
def skim(request: HttpRequest) -> HttpResponse:
    pieces, search, length = _skim_of_results(request)
    stories = [(story, [piece.span for piece in own]) for story, own in groupby(pieces, lambda piece: piece.story)]
    context = {
        "q": search.q,
        "length": length.length,
        "lengths": SKIM_LENGTHS,
        "seconds": sum(piece.span.end - piece.span.start for piece in pieces),
        "stories": [(Card(story, spans[0].start, search.q), spans) for story, spans in stories],
    }
    return render(request, "skim.html", context)


@page
def skim_file(request: HttpRequest, form: str) -> FileResponse:
    pieces, search, _ = _skim_of_results(request)
    return _skim_file(pieces, search.q, form)


@page
def story_skim_file(request: HttpRequest, recording_id: str, form: str) -> FileResponse:
    at = asked(request, At)
    story = find_story(recording_id, at.t)
    return _skim_file(summaries.story_skim(story, asked(request, SkimLength), at.q), story.title, form)


def _skim_file(pieces: Sequence[summaries.Piece], subject: str, form: str) -> FileResponse:
    if not pieces:
        raise NotFound("There is nothing to skim at that length.")
    return rendered([(story.recording, span) for story, span in pieces], f"Skim, {subject}", form)


def find_collection(collection_id: int) -> Collection:
    if collection := Collection.objects.filter(id=collection_id).first():
        return collection
    raise NotFound("There is no such collection. It may have been deleted.")


def _keyframe_of_clip() -> Subquery:
    before = Paragraph.objects.filter(story__recording=OuterRef("recording"), start__lte=OuterRef("start") + 0.001)
    return Subquery(before.order_by("-start").values("keyframe")[:1])


@page
def collections(request: HttpRequest) -> HttpResponse:
    timed = ~Q(clips__recording__kind="text")
    first = Clip.objects.filter(collection=OuterRef("id"), recording__kind="video").values("id")[:1]
    rows = Collection.objects.annotate(
        count=Count("clips"), seconds=Sum(F("clips__end") - F("clips__start"), filter=timed), first=Subquery(first)
    )
    found = list(rows.order_by("-id"))
    covers = Clip.objects.annotate(keyframe=_keyframe_of_clip()).in_bulk([row.first for row in found if row.first])
    return render(request, "collections.html", {"collections": [(row, covers.get(row.first)) for row in found]})


@page
def collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    found = find_collection(collection_id)
    clips = list(found.clips.select_related("recording").annotate(keyframe=_keyframe_of_clip()))
    seconds = sum(clip.end - clip.start for clip in clips if clip.recording.has_media)
    return render(request, "collection.html", {"collection": found, "clips": clips, "seconds": seconds})


@page
def collection_file(request: HttpRequest, collection_id: int, form: str) -> HttpResponse | FileResponse:
    """Clips of texts and of captions have nothing to play, and are left out."""
    found = find_collection(collection_id)
    clips = [clip for clip in found.clips.select_related("recording") if clip.recording.has_media]
    if not clips:
        raise NotFound("This collection has no clips of video or sound.")
    if form != "edl":
        return rendered([(clip.recording, Span(clip.start, clip.end)) for clip in clips], found.name, form)
    rows = Result.objects.filter(name=results.MEDIA.name, recording__in={clip.recording_id for clip in clips})
    infos = {row.recording_id: results.MEDIA.decoded(row) for row in rows}
    events = [
        Event(clip.recording_id, clip.recording.name, infos[clip.recording_id], Span(clip.start, clip.end), clip.text)
        for clip in clips
    ]
    return attachment(edl(found.name, events), found.name, "edl")
