"""The stage that finds the people, places and organisations in a story."""

from collections.abc import Sequence

from analysis.pretrained.catalogue import ENTITY_TAGGER
from analysis.timeline import StoryKind, StoryName
from ingest.stage import ModelUse, StoryContext, StoryStage
from library import results


def _entities(batch: Sequence[StoryContext]) -> list[list[StoryName]]:
    from analysis.text.entities.finder import EntityFinder

    return [
        [] if story.kind == StoryKind.COMMERCIAL else story.from_whole_recording(EntityFinder).entities(story.evidence)
        for story in batch
    ]


def _fetch() -> None:
    from analysis.pretrained.bert import Bert

    Bert(ENTITY_TAGGER)


TAGGER = ModelUse(lambda: ENTITY_TAGGER, _fetch)
ENTITIES = StoryStage(
    result=results.ENTITIES,
    version=3,
    label="Finding names",
    subject="people, places and organisations",
    cost=0.0003,
    needs=(results.TRANSCRIPT, results.SEGMENTS, results.VOICES),
    models=(TAGGER,),
    compute=_entities,
    reads_whole_recording=True,  # any story may tell who is meant in another
)
