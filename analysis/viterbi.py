"""Labels a sequence by the Viterbi algorithm, when each change of label has a cost."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def viterbi_path(scores: NDArray[Any], costs: NDArray[Any]) -> NDArray[np.intp]:
    """Returns the labels with the highest sum of `scores[step, label]`, less `costs[step]` at each change of label."""
    totals = scores[0].astype(float)
    leaders = np.zeros(len(scores), np.intp)
    changed = np.zeros(scores.shape, bool)
    for step in range(1, len(scores)):
        leaders[step] = totals.argmax()
        by_changing = totals[leaders[step]] - costs[step]
        changed[step] = totals < by_changing
        totals = np.maximum(totals, by_changing) + scores[step]
    path = np.full(len(scores), totals.argmax())
    for step in range(len(scores) - 1, 0, -1):
        path[step - 1] = leaders[step] if changed[step, path[step]] else path[step]
    return path
