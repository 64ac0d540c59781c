"""The stage that finds a recording's chapters: in its feed, beside its file, or in the file itself."""

import json
from pathlib import Path

from analysis.chapters import chapters_beside, chapters_in, embedded_chapters
from analysis.timeline import Chapter
from ingest.models import Episode, Phase
from ingest.stage import MEDIA_KINDS, RecordingContext, RecordingStage
from library import results
from library.models import Original, Recording

_UPLOADED = "chapters.json"  # in the recording's folder


def keep_chapters(info: Path, media: Original) -> None:
    """An uploaded `.info.json` is not kept, and may come before its media has a recording."""
    if chapters := chapters_in(info):
        (folder := Recording(id=media.recording_id).folder).mkdir(parents=True, exist_ok=True)
        listed = [{"startTime": start, "title": title} for start, title in chapters]
        (folder / _UPLOADED).write_text(json.dumps({"chapters": listed}))


def _published(recording: Recording) -> list[Chapter]:
    original = recording.original
    listed = Episode.objects.filter(original=original).order_by("id").values_list("chapters", flat=True)
    if of_feed := next(filter(None, listed), None):
        return [Chapter(*each) for each in of_feed]
    beside = (chapters_beside(copy.path) for copy in original.copies.all() if copy.is_intact())
    return next(filter(None, beside), None) or chapters_in(recording.folder / _UPLOADED)


def _chapters(context: RecordingContext) -> list[Chapter] | None:
    """Those that were found before stay, since the file may have been moved away from its `.info.json`."""
    if not (path := context.recording.original.path()):
        return context.config or context.previous
    return context.config or embedded_chapters(path, context.info.origin) or context.previous or []


def chapters_if_any(recording: Recording) -> list[Chapter] | None:
    """This is a `config_key`. As a need, even an empty result would make every recording's stories stale."""
    return results.CHAPTERS.of(recording) or None


CHAPTERS = RecordingStage(
    result=results.CHAPTERS,
    version=1,
    label="Reading chapters",
    subject="chapters",
    cost=0.0,
    kinds=MEDIA_KINDS,
    phases=(Phase.READ, Phase.UPGRADE),
    compute=_chapters,
    config_key=_published,
    reads_original=True,
)
