"""The stage that embeds each paragraph, for search by meaning."""

from collections.abc import Sequence

import numpy as np

from analysis.pretrained import catalogue
from analysis.timeline import Evidence, join_words
from ingest.models import Phase
from ingest.stage import ModelUse, StoryContext, StoryStage
from library import results, vector_storage
from library.paragraphs import parts_of


def _embed(texts: Sequence[str]) -> np.ndarray:
    from analysis.text import embeddings

    return embeddings.embed(texts)


def embedded_texts(story: StoryContext) -> list[str]:
    layout = story.get(results.LAYOUT)
    return list(filter(None, map(_english, parts_of(story.evidence, layout)))) if layout else []


def _english(paragraph: Evidence) -> str:
    return " ".join(each.text for each in paragraph.transcript.translation) or join_words(paragraph.transcript.words)


def _embeddings(batch: Sequence[StoryContext]) -> list[dict[str, str]]:
    texts = list(map(embedded_texts, batch))
    vectors = _embed([text for own in texts for text in own])
    return list(map(vector_storage.encoded, texts, np.split(vectors, np.cumsum(list(map(len, texts)))[:-1])))


EMBEDDER = ModelUse(lambda: catalogue.EMBEDDER, lambda: _embed(["news"]))  # it also reads sentences for their roles
EMBEDDINGS = StoryStage(
    result=results.EMBEDDINGS,
    version=vector_storage.VERSION,
    label="Embedding paragraphs",
    subject="embeddings",
    cost=0.0002,
    needs=(results.TRANSCRIPT, results.LAYOUT),
    models=(EMBEDDER,),
    phases=(Phase.READ, Phase.RECOGNISE, Phase.REFINE, Phase.UPGRADE),
    compute=_embeddings,
)
