"""Vectors that lie close together when texts mean the same."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from analysis.pretrained.bert import Bert
from analysis.pretrained.catalogue import EMBEDDER

DIMENSIONS = 384


@cache
def _embedder() -> Bert:
    return Bert(EMBEDDER)


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """One unit vector for each text."""
    vectors = np.array([tokens.mean(axis=0) for tokens in _embedder().run(texts)], np.float32).reshape(-1, DIMENSIONS)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
