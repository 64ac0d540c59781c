"""Paragraphs' embeddings as the archive stores them, so that no index ever has to compute one."""

from base64 import b64decode, b64encode
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.pretrained import catalogue
from library import results
from library.hashing import checksum
from library.models import StoryResult

VERSION = 1  # of the stage; an index holds the vectors of one version and model alone
SCALE = 254  # int8 steps in a unit


def recipe() -> str:
    return results.recipe_of(VERSION, [catalogue.EMBEDDER])


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.clip(np.round(vectors * SCALE), -127, 127).astype(np.int8)


def encoded(texts: Sequence[str], vectors: NDArray[np.float32]) -> dict[str, str]:
    """Keys each vector by its text, so that a correction leaves those of the story's other paragraphs in use."""
    rows = zip(texts, quantised(vectors), strict=True)
    return {checksum(text): b64encode(vector.tobytes()).decode() for text, vector in rows}


def stored_for(story_ids: Collection[int]) -> dict[str, NDArray[np.float32]]:
    """Returns these stories' vectors by the checksums of their texts, leaving out those of another model."""
    rows = StoryResult.objects.filter(story__in=story_ids, name=results.EMBEDDINGS.name, recipe=recipe())
    return {
        key: np.divide(np.frombuffer(b64decode(vector), np.int8), SCALE, dtype=np.float32)
        for row in rows
        for key, vector in results.EMBEDDINGS.decoded(row).items()
    }
