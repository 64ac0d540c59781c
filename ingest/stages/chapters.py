"""The stage that finds a recording's chapters: in its feed, beside its file, or in the file itself."""

from analysis.chapters import chapters_beside, embedded_chapters
from analysis.timeline import Chapter
from ingest.models import Episode, Phase
from ingest.stage import MEDIA_KINDS, RecordingContext, RecordingStage
from library import results
from library.models import Recording


def _published(recording: Recording) -> list[Chapter]:
    original = recording.original
    listed = Episode.objects.filter(original=original).order_by("id").values_list("chapters", flat=True)
    if of_feed := next(filter(None, listed), None):
        return [Chapter(*each) for each in of_feed]
    return next(filter(None, (chapters_beside(copy.path) for copy in original.copies.all() if copy.is_intact())), [])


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
