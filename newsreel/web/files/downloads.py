"""Names and sends the files that people take away, a transcript among them."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from pathvalidate import sanitize_filename

from library import exports
from library.models import Recording
from newsreel.web.errors import page
from newsreel.web.lookups import find_recording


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
