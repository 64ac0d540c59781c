"""Names and sends the files that people take away, a transcript among them."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from pathvalidate import sanitize_filename

from library import exports
from library.models import Recording
from newsreel.web.errors import page
from newsreel.web.lookups import find_recording

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel misreads UTF-8


def file_name(stem: str, suffix: str) -> str:
    return f"{sanitize_filename(' '.join(stem.split())[:100], '_').strip('. ') or 'newsreel'}.{suffix}"


def stem_of(recording: Recording) -> str:
    return recording.title or Path(recording.name).stem


def _headers(stem: str, suffix: str, content_type: str = "") -> dict[str, str]:
    return {
        "Content-Type": content_type or f"{exports.MIME_TYPES.get(suffix, 'text/plain')}; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, file_name(stem, suffix)) or "attachment",
    }


def attachment(content: str | bytes, stem: str, suffix: str, content_type: str = "") -> HttpResponse:
    marked = f"{_BYTE_ORDER_MARK}{content!s}" if suffix == "csv" else content
    return HttpResponse(marked, headers=_headers(stem, suffix, content_type))


@page
def transcript_file(request: HttpRequest, recording_id: str, form: str) -> HttpResponse:
    recording = find_recording(recording_id)
    return attachment(exports.export(recording, form), stem_of(recording), form)


def csv_attachment(rows: Iterable[Iterable[object]], stem: str) -> StreamingHttpResponse:
    """Streams the rows as they are made.

    The first row after the heading is made here, so that a refusal still comes as an error response.
    """
    lines = exports.csv_lines(rows)
    opening = _BYTE_ORDER_MARK + "".join(islice(lines, 2))
    blocks = iter(lambda: "".join(islice(lines, 200)), "")
    return StreamingHttpResponse(chain([opening], blocks), headers=_headers(stem, "csv"))
