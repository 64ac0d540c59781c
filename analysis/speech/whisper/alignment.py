"""Times tokens by where the decoder looked while it wrote them."""

import numpy as np
from numpy.typing import NDArray

from analysis.speech.whisper.network import STEP
from analysis.timeline import Span

_REACH = round(0.6 / STEP)  # a token lies this near to its peak, so speech that was skipped stays uncovered
_LEAD = round(0.1 / STEP)  # how much earlier than the attention a token starts


def token_spans(looks: NDArray[np.float32]) -> list[Span]:
    """`looks` is attention by token, head and position."""
    looks = looks / (np.linalg.norm(looks, axis=2, keepdims=True) + 1e-9)
    pull = looks.mean(axis=1)
    if len(pull) > 4:
        # Some positions draw every token's attention a little, whatever is said there.
        pull = np.maximum(pull - np.median(pull, axis=0), 0)
    spans = []
    for row, (first, last) in zip(pull, monotonic_path(pull / (np.linalg.norm(pull, axis=0) + 0.02)), strict=True):
        peak = first + int(row[first : last + 1].argmax())
        first = max(first, peak - _REACH)
        if peak - first > _LEAD:
            # The path gives a pause to the token after it, which looks only at its own beginning.
            first = max(first, first + int((row[first : peak + 1] >= row[peak] / 3).argmax()) - _LEAD)
        spans.append(Span(first * STEP, min(last + 1, peak + _REACH) * STEP))
    return spans


def monotonic_path(gain: NDArray[np.float32]) -> list[tuple[int, int]]:
    """Each row's first and last column on the path of most gain. Rows share a column only where they must."""
    rows, columns = gain.shape
    entries = np.zeros((rows, columns), np.int64)
    places = np.arange(columns)
    best = np.cumsum(gain[0], dtype=np.float64)
    shared = np.zeros((rows, columns), bool)
    for row in range(1, rows):
        moved, stayed = np.concatenate([[-np.inf], best[:-1]]), best - gain[row] - 0.5
        shared[row] = stayed > moved
        total = np.cumsum(gain[row], dtype=np.float64)
        opening = np.maximum(moved, stayed) - total + gain[row]
        running = np.maximum.accumulate(opening)
        entries[row] = np.maximum.accumulate(np.where(opening == running, places, 0))
        best = running + total
    path, last = [], columns - 1
    for row in reversed(range(rows)):
        first = int(entries[row, last])
        path.append((first, last))
        last = first if shared[row, first] else first - 1
    return path[::-1]
