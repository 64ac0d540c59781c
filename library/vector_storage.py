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


def packed(vector: NDArray[np.float32]) -> str:
    return b64encode(quantised(vector).tobytes()).decode()


def unpacked(vectors: Sequence[str]) -> NDArray[np.float32]:
    steps = np.frombuffer(b"".join(map(b64decode, vectors)), np.int8).reshape(len(vectors), -1)
    return np.divide(steps, SCALE, dtype=np.float32)


def encoded(texts: Sequence[str], vectors: NDArray[np.float32]) -> dict[str, str]:
    """Keys each vector by its text, so that a correction leaves those of the story's other paragraphs in use."""
    return {checksum(text): packed(vector) for text, vector in zip(texts, vectors, strict=True)}


def decoded(stored: Mapping[str, str]) -> dict[str, NDArray[np.float32]]:
    return dict(zip(stored, unpacked(list(stored.values())), strict=True)) if stored else {}
