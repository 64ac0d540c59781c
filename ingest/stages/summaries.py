"""The stages that describe a story: what each sentence is worth, a headline and, on request, an abstract."""

from collections.abc import Sequence
from functools import partial

from django.conf import settings

from analysis.pretrained.catalogue import HEADLINE_WRITER, Model, abstract_model
from analysis.summaries.describe import draft, write_headlines
from analysis.summaries.description import Description
from analysis.timeline import Passage
from ingest.models import Phase
from ingest.stage import ModelUse, StoryContext, StoryStage
from library import results

_STORY = (results.TRANSCRIPT, results.SEGMENTS, results.VOICES, results.PROSODY, results.PICTURES)


def _headlines(batch: Sequence[StoryContext]) -> list[str]:
    drafts = [each.get(results.SUMMARY) or Description() for each in batch]
    return write_headlines([each.evidence for each in batch], drafts, [each.kind for each in batch])


def _abstracts(batch: Sequence[StoryContext]) -> list[list[Passage]]:
    from analysis.summaries.abstractive.abstract import abstract

    return [[Passage(*line) for line in abstract(each.evidence, settings.ABSTRACT_MODEL).lines] for each in batch]


def fetch_writer(model: Model) -> None:
    from analysis.pretrained.seq2seq import Seq2Seq

    Seq2Seq(model)


def _abstract_writer() -> Model:
    return abstract_model(settings.ABSTRACT_MODEL)


SUMMARY = StoryStage(
    result=results.SUMMARY,
    version=2,
    label="Summarising",
    subject="summaries",
    cost=0.0002,
    needs=(*_STORY, results.METADATA),
    compute=lambda batch: [draft(each.evidence, each.given_title) for each in batch],
)
HEADLINE = StoryStage(
    result=results.HEADLINE,
    version=1,
    label="Writing titles",
    subject="titles",
    cost=0.001,
    needs=(*_STORY, results.SUMMARY),
    models=(ModelUse(lambda: HEADLINE_WRITER, partial(fetch_writer, HEADLINE_WRITER)),),
    compute=_headlines,
)
ABSTRACT = StoryStage(
    result=results.ABSTRACT,
    version=1,
    label="Writing a summary",
    subject="generated summaries",
    cost=0.05,
    needs=_STORY,
    models=(ModelUse(_abstract_writer, lambda: fetch_writer(_abstract_writer())),),
    phases=(Phase.ABSTRACT, Phase.UPGRADE),
    compute=_abstracts,
    on_request=True,
)
