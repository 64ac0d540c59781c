"""Evaluates boosted decision trees with NumPy alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

NODE = np.dtype([("feature", "<i2"), ("threshold", "<f4"), ("left", "<i2"), ("right", "<i2"), ("value", "<f4")])
"""A forest is a table of these with a row for each tree. A leaf leads to itself."""
ROWS_AT_ONCE = 2000


def log_odds(forest: NDArray[Any], features: NDArray[Any]) -> NDArray[np.float64]:
    parts = np.array_split(features, len(features) // ROWS_AT_ONCE + 1)
    return np.concatenate([_summed_leaves(forest, part) for part in parts])


def _summed_leaves(forest: NDArray[Any], features: NDArray[Any]) -> NDArray[np.float64]:
    feature, threshold, left, right, value = (forest[name].ravel() for name in NODE.names or ())
    roots = np.arange(len(forest)) * forest.shape[1]
    at = np.tile(roots, (len(features), 1))
    while True:
        low = np.take_along_axis(features, feature[at], axis=1) <= threshold[at]
        following = roots + np.where(low, left[at], right[at])
        if np.array_equal(following, at):
            return value[at].sum(axis=1, dtype=float)
        at = following
