"""The stages that cut a recording into stories, and a story into paragraphs."""

from analysis.timeline import Segment
from ingest.models import Phase
from ingest.stage import TIMED_KINDS, RecordingContext, RecordingStage, StoryStage
from library import results
from library.paragraphs import layout_of


def _segments(context: RecordingContext) -> list[Segment] | None:
    from analysis.stories.segment import segment

    return segment(context.evidence) if context.has(results.TRANSCRIPT) else None


SEGMENTS = RecordingStage(
    result=results.SEGMENTS,
    version=1,
    label="Cutting stories",
    subject="story cuts and kinds",
    cost=0.0003,
    needs=(results.MEDIA, results.TRANSCRIPT, results.TURNS, results.VOICES, results.PICTURES),
    kinds=TIMED_KINDS,
    compute=_segments,
)
# These serve only until the recording is refined, so no upgrade redoes them.
DRAFT_SEGMENTS = RecordingStage(
    result=results.DRAFT_SEGMENTS,
    version=1,
    label="Finding stories",
    subject="first story cuts",
    cost=SEGMENTS.cost,
    needs=(results.MEDIA, results.TRANSCRIPT),
    kinds=TIMED_KINDS,
    phases=(Phase.READ, Phase.RECOGNISE),
    compute=_segments,
)
LAYOUT = StoryStage(
    result=results.LAYOUT,
    version=1,
    label="Making paragraphs",
    subject="paragraphs and filmstrips",
    cost=0.00005,
    needs=(results.TRANSCRIPT, results.SEGMENTS, results.VOICES, results.PICTURES),
    compute=lambda batch: [layout_of(each.evidence) for each in batch],
)
