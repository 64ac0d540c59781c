"""Collections of clips, to play and to download as a reel or an EDL."""

from collections.abc import Sequence

from django.db.models import Count, F, OuterRef, Q, Subquery, Sum
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.timeline import Span
from library import results
from library.cutting import cut_in_pauses
from library.edl import Event, edl
from library.models import Clip, Collection, Paragraph, RecordingResult
from newsreel.web.errors import NotFound, page
from newsreel.web.files.downloads import attachment
from newsreel.web.files.renders import rendered
from newsreel.web.lookups import find_row


def _keyframe_of_clip() -> Subquery:
    before = Paragraph.objects.filter(story__recording=OuterRef("recording"), start__lte=OuterRef("start") + 0.001)
    return Subquery(before.order_by("-start").values("keyframe")[:1])


def _with_cuts(clips: Sequence[Clip]) -> list[tuple[Clip, Span]]:
    cuts = cut_in_pauses([(clip.recording, Span(clip.start, clip.end)) for clip in clips])
    return list(zip(clips, cuts, strict=True))


@page
def collections(request: HttpRequest) -> HttpResponse:
    audible = Q(clips__recording__kind__in=("video", "audio"))
    first = Clip.objects.filter(collection=OuterRef("id"), recording__kind="video").values("id")[:1]
    rows = Collection.objects.annotate(
        count=Count("clips"), seconds=Sum(F("clips__end") - F("clips__start"), filter=audible), first=Subquery(first)
    )
    found = list(rows.order_by("-id"))
    covers = Clip.objects.annotate(keyframe=_keyframe_of_clip()).in_bulk([row.first for row in found if row.first])
    return render(request, "collections.html", {"collections": [(row, covers.get(row.first)) for row in found]})


@page
def collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    found = find_row(Collection, collection_id)
    clips = list(found.clips.select_related("recording").annotate(keyframe=_keyframe_of_clip()))
    cuts = _with_cuts(clips)
    seconds = sum(cut.end - cut.start for clip, cut in cuts if clip.recording.has_media)
    return render(request, "collection.html", {"collection": found, "clips": cuts, "seconds": seconds})


@page
def collection_file(request: HttpRequest, collection_id: int, form: str) -> HttpResponse | FileResponse:
    """Clips of texts and of captions have nothing to play, and are left out."""
    found = find_row(Collection, collection_id)
    clips = [clip for clip in found.clips.select_related("recording") if clip.recording.has_media]
    if not clips:
        raise NotFound("This collection has no clips of video or sound.")
    cuts = _with_cuts(clips)
    if form != "edl":
        return rendered([(clip.recording, cut) for clip, cut in cuts], found.name, form)
    rows = RecordingResult.objects.filter(name=results.MEDIA.name, recording__in={clip.recording_id for clip in clips})
    infos = {row.recording_id: results.MEDIA.decoded(row) for row in rows}
    events = [
        Event(clip.recording_id, clip.recording.name, infos[clip.recording_id], cut, clip.text) for clip, cut in cuts
    ]
    return attachment(edl(found.name, events), found.name, "edl")
