"""Times tokens by where the decoder looked while it wrote them."""

import numpy as np
from numpy.typing import NDArray

from analysis.speech.whisper.network import POSITION_SECONDS
from analysis.timeline import Span

# A token lies this near to its attention's peak, so speech that was skipped stays uncovered.
_MAX_POSITIONS_FROM_PEAK = round(0.6 / POSITION_SECONDS)
_LEAD_POSITIONS = round(0.1 / POSITION_SECONDS)  # by which a token starts earlier than its attention


def token_spans(attention: NDArray[np.float32]) -> list[Span]:
    """Times tokens by the decoder's cross-attention. `attention` is indexed by token, head and position."""
    attention = attention / (np.linalg.norm(attention, axis=2, keepdims=True) + 1e-9)
    weights = attention.mean(axis=1)
    if len(weights) > 4:
        # Some positions draw every token's attention a little, whatever is said there.
        weights = np.maximum(weights - np.median(weights, axis=0), 0)
    spans = []
    for row, (first, last) in zip(
        weights, monotonic_path(weights / (np.linalg.norm(weights, axis=0) + 0.02)), strict=True
    ):
        peak = first + int(row[first : last + 1].argmax())
        first = max(first, peak - _MAX_POSITIONS_FROM_PEAK)
        if peak - first > _LEAD_POSITIONS:
            # The path gives a pause to the token after it, which attends only to its own beginning.
            first = max(first, first + int((row[first : peak + 1] >= row[peak] / 3).argmax()) - _LEAD_POSITIONS)
        spans.append(Span(first * POSITION_SECONDS, min(last + 1, peak + _MAX_POSITIONS_FROM_PEAK) * POSITION_SECONDS))
    return spans


def monotonic_path(gain: NDArray[np.float32]) -> list[tuple[int, int]]:
    """Returns each row's first and last column on the path of most gain, as in dynamic time warping.

    Rows share a column only where they must.
    """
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
