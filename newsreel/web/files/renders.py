"""Clips, skims and reels, cut from the originals on request."""

from collections.abc import Sequence
from pathlib import Path
from threading import BoundedSemaphore

from django.http import FileResponse, HttpRequest

from analysis.media.info import MediaInfo
from analysis.timeline import Span, clock
from ingest.disk import check_room, scratch_folder
from library import results
from library.models import Recording
from newsreel.web.errors import BadRequest, Unavailable, page
from newsreel.web.files.downloads import file_name, stem_of
from newsreel.web.files.media import playable
from newsreel.web.lookups import find_recording
from newsreel.web.parameters import Stretch, asked

MAX_RENDER_MINUTES = 30
_BYTES_A_SECOND = 500_000  # of a rendered file, generously
_RENDERING = BoundedSemaphore(2)  # more would starve the pages of processor time and of threads


@page
def clip(request: HttpRequest, recording_id: str, form: str) -> FileResponse:
    recording, span = find_recording(recording_id), asked(request, Stretch).span()
    return rendered([(recording, span)], f"{stem_of(recording)} {clock(span.start).replace(':', '.')}", form)


def rendered(pieces: Sequence[tuple[Recording, Span]], stem: str, form: str) -> FileResponse:
    """`form` is mp4, or m4a for the sound alone."""
    from analysis.media.clips import render

    seconds = sum(max(0.0, min(span.end, recording.length) - span.start) for recording, span in pieces)
    if seconds > MAX_RENDER_MINUTES * 60:
        raise BadRequest(f"A download can last {MAX_RENDER_MINUTES} minutes at most. Take it in parts, or as an EDL.")
    check_room(round(seconds * _BYTES_A_SECOND))
    sources = {recording: _source(recording) for recording in {recording for recording, _ in pieces}}
    infos = {path: info for path, info in sources.values() if info}
    if not _RENDERING.acquire(timeout=20):
        raise Unavailable("Other clips are being made just now. Try again in a minute.")
    try:
        with scratch_folder() as folder:
            target = folder / f"rendered.{form}"
            render([(sources[recording][0], span) for recording, span in pieces], target, form == "m4a", infos=infos)
            # The open file outlives its folder.
            content_type = "audio/mp4" if form == "m4a" else "video/mp4"
            return FileResponse(
                target.open("rb"), as_attachment=True, filename=file_name(stem, form), content_type=content_type
            )
    finally:
        _RENDERING.release()


def _source(recording: Recording) -> tuple[Path, MediaInfo | None]:
    """The original, for its quality, or else the playable copy, which is on the same clock."""
    if not recording.has_media:
        raise BadRequest(f"{recording.name} has no sound or pictures to cut.")
    if original := recording.original.path():
        return original, results.MEDIA.of(recording)
    if copy := playable(recording).path:
        return copy, None
    raise Unavailable(f"{recording.name} is offline, so no clip can be cut from it.")
