"""Paragraphs' embeddings as the archive stores them, so that no index ever has to compute one."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.pretrained import catalogue
from library.hashing import checksum, recipe_of

VERSION = 1  # of the stage; an index holds the vectors of one version and model alone
SCALE = 254  # int8 steps in a unit


def recipe() -> str:
    return recipe_of(VERSION, [catalogue.EMBEDDER])


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.clip(np.round(vectors * SCALE), -127, 127).astype(np.int8)


def encoded(texts: Sequence[str], vectors: NDArray[np.float32]) -> dict[str, str]:
    """Keys each vector by its text, so that a correction leaves those of the story's other paragraphs in use."""
    rows = zip(texts, quantised(vectors), strict=True)
    return {checksum(text): b64encode(vector.tobytes()).decode() for text, vector in rows}


def decoded(stored: Mapping[str, str]) -> dict[str, NDArray[np.float32]]:
    rows = ((key, np.frombuffer(b64decode(vector), np.int8)) for key, vector in stored.items())
    return {key: np.divide(vector, SCALE, dtype=np.float32) for key, vector in rows}
