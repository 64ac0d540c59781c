"""Files that people take away: text, and clips, skims and reels rendered on request."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from threading import BoundedSemaphore

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from pathvalidate import sanitize_filename

from analysis.media.info import MediaInfo
from analysis.timeline import Span, clock
from ingest.disk import check_room
from library import exports, results
from library.models import Recording
from newsreel.web.errors import BadRequest, Unavailable, page
from newsreel.web.media import playable
from newsreel.web.parameters import Stretch, asked, find_recording

MAX_RENDER_MINUTES = 30
_BYTES_A_SECOND = 500_000  # of a rendered file, generously
_RENDERING = BoundedSemaphore(2)  # more would starve the pages of processor time and of threads


def file_name(stem: str, suffix: str) -> str:
    return f"{sanitize_filename(' '.join(stem.split())[:100], '_').strip('. ') or 'newsreel'}.{suffix}"


def stem_of(recording: Recording) -> str:
    return recording.title or Path(recording.name).stem


def attachment(content: str | bytes, stem: str, suffix: str, content_type: str = "") -> HttpResponse:
    if suffix == "csv":  # without this mark, Excel misreads UTF-8
        content = f"\ufeff{content!s}"
    response = HttpResponse(content, content_type or f"{exports.MIME_TYPES.get(suffix, 'text/plain')}; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, file_name(stem, suffix)) or "attachment"
    return response


@page
def transcript_file(request: HttpRequest, recording_id: str, form: str) -> HttpResponse:
    recording = find_recording(recording_id)
    return attachment(exports.export(recording, form), stem_of(recording), form)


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
    scratch = settings.HOME / "tmp"
    scratch.mkdir(exist_ok=True)
    if not _RENDERING.acquire(timeout=20):
        raise Unavailable("Other clips are being made just now. Try again in a minute.")
    try:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            target = Path(folder, f"rendered.{form}")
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
