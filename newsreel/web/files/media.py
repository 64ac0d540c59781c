"""Serves what a recording shows and plays. A request names a recording, never a path."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response

from analysis.media.browsers import mime_type
from analysis.vision.keyframes import keyframe_file
from library import results
from library.models import Recording
from newsreel.web.errors import NotFound, Unavailable, page
from newsreel.web.lookups import find_recording

_BLOCK = 1 << 18
_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})")


class Playable(NamedTuple):
    path: Path | None  # None when it is offline
    mime_type: str
    ready: bool  # False while a copy for browsers may still be needed


def playable(recording: Recording) -> Playable:
    rows = {row.name: row for row in recording.results.filter(name__in=(results.PLAYABLE.name, results.MEDIA.name))}
    copy, info = results.PLAYABLE.among(rows), results.MEDIA.among(rows)
    if copy and (path := recording.folder / copy).is_file():
        subtype = "webm" if path.suffix == ".webm" else "mp4"
        return Playable(path, f"{recording.kind}/{subtype}", True)
    if info is None:
        return Playable(None, "", True)
    known = mime_type(info)
    media_type = known if known.startswith(info.kind) else f"{info.kind}/x-{info.container}"
    return Playable(recording.original.path(), media_type, copy is not None)


@page
def media(request: HttpRequest, recording_id: str) -> HttpResponseBase:
    recording = find_recording(recording_id)
    if not recording.has_media:
        raise NotFound("This recording has no sound or pictures.")
    path, content_type, _ = playable(recording)
    if path is None:
        raise Unavailable(f"{recording.name} is offline: it was moved, changed or removed.")
    return ranged(request, path, content_type)


@page
def keyframe(request: HttpRequest, recording_id: str, milliseconds: str) -> HttpResponseBase:
    path = keyframe_file(Recording(id=recording_id).folder, int(milliseconds) / 1000)
    if not path.is_file():
        raise NotFound("There is no such keyframe.")
    response = HttpResponse(path.read_bytes(), "image/jpeg")
    response["Cache-Control"] = "private, max-age=604800"
    return response


def byte_range(header: str, size: int) -> range | None:
    """Empty when it cannot be satisfied. None when the whole file is to be sent, as for several or malformed ranges."""
    found = _RANGE.fullmatch(header.strip().lower())
    if not found or not any(found.groups()):
        return None
    if not found[1]:
        return range(max(0, size - int(found[2])), size)
    first = int(found[1])
    if not found[2]:
        return range(first, size)
    return range(first, min(size, int(found[2]) + 1)) if first <= int(found[2]) else None


def ranged(request: HttpRequest, path: Path, content_type: str) -> HttpResponseBase:
    status = path.stat()
    size, tag = status.st_size, f'"{status.st_mtime_ns:x}-{status.st_size:x}"'
    headers = {"Accept-Ranges": "bytes", "ETag": tag, "Cache-Control": "private, no-cache"}
    if unchanged := get_conditional_response(request, tag):
        return HttpResponse(status=unchanged.status_code, headers=headers)
    wanted = byte_range(request.headers.get("Range", ""), size) if request.headers.get("If-Range", tag) == tag else None
    if wanted is not None and not wanted:
        return HttpResponse(status=416, headers=headers | {"Content-Range": f"bytes */{size}"})
    if wanted:
        headers["Content-Range"] = f"bytes {wanted.start}-{wanted.stop - 1}/{size}"
    sent = wanted or range(size)
    headers |= {"Content-Length": str(len(sent)), "X-Content-Type-Options": "nosniff"}
    blocks = _blocks(path, sent) if request.method == "GET" else iter(())
    return StreamingHttpResponse(blocks, content_type, status=206 if wanted else 200, headers=headers)


def _blocks(path: Path, wanted: range) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(wanted.start)
        while block := file.read(min(_BLOCK, wanted.stop - file.tell())):
            yield block
