"""Serves what a recording shows and plays. A request names a recording, never a path."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response

from analysis.vision.keyframes import keyframe_file
from library.models import Recording
from library.playback import playable
from newsreel.web.errors import NotFound, Unavailable, page
from newsreel.web.lookups import find_recording

_BLOCK = 1 << 18
_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})")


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
