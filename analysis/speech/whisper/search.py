"""A beam search that is one reading wide while the decoder is sure, and widens only where it is not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Chosen with benchmarks/speech_accuracy.py, on its tuning half.
WIDTH = 4
MARGIN = 1.5  # a reading is dropped when its log probability falls this far behind the best
PATIENCE = 6  # or when it is still behind this many tokens after they parted


@dataclass(frozen=True)
class Beam:
    tokens: tuple[int, ...] = ()
    chances: tuple[float, ...] = ()  # the log probability of each
    slots: tuple[int, ...] = ()  # where the decoder keeps the step that predicted each
    score: float = 0.0


class Prediction(NamedTuple):
    slot: int
    logits: NDArray[np.float32]


def search(
    first: Prediction, advance: Callable[[Sequence[Beam]], list[Prediction]], end: int, most_tokens: int
) -> tuple[Beam, list[Beam]]:
    """The best reading, whose last token is `end` unless it was cut short, and those that lost to it."""
    beams, predictions = [Beam()], [first]
    finished: list[Beam] = []
    lost: list[Beam] = []
    while True:
        grown = [longer for pair in zip(beams, predictions, strict=True) for longer in _grown(*pair)]
        grown.sort(key=lambda beam: -beam.score)
        best = grown[0]
        kept = [beam for beam in grown if _can_win(beam, best)][:WIDTH]
        lost += [beam for beam in grown if beam not in kept]
        finished += [beam for beam in kept if beam.tokens[-1] == end]
        beams = [beam for beam in kept if beam.tokens[-1] != end]
        kept_count = before_loop(best.tokens)
        if best.tokens[-1] != end and (len(best.tokens) >= most_tokens or kept_count < len(best.tokens)):
            return Beam(best.tokens[:kept_count], best.chances[:kept_count], best.slots[:kept_count]), lost
        if not beams or len(best.tokens) >= most_tokens:
            # Judged by the mean, as Whisper does, or stopping early would always win.
            finished.sort(key=lambda beam: -beam.score / len(beam.tokens))
            return finished[0], lost + finished[1:]
        predictions = advance(beams)


def _grown(beam: Beam, prediction: Prediction) -> list[Beam]:
    logits = prediction.logits
    peak = logits.max()
    plausible = np.flatnonzero(logits > peak - 12)  # the rest add nothing to the sum
    chances = logits[plausible] - peak
    close = np.flatnonzero(chances > -MARGIN)
    close = close[np.argsort(-chances[close])[:WIDTH]]
    chances -= np.log(np.exp(chances).sum())
    return [
        Beam((*beam.tokens, token), (*beam.chances, chance), (*beam.slots, prediction.slot), beam.score + chance)
        for token, chance in zip(plausible[close].tolist(), chances[close].tolist(), strict=True)
    ]


def _can_win(beam: Beam, best: Beam) -> bool:
    if beam is best:
        return True
    rejoined = beam.tokens[-2:] == best.tokens[-2:]
    return not rejoined and beam.score > best.score - MARGIN and beam.tokens[:-PATIENCE] == best.tokens[:-PATIENCE]


def before_loop(tokens: Sequence[int]) -> int:
    """How many tokens to keep. If they end with one thing three times running, for 18 tokens, it is kept once."""
    for period in range(1, len(tokens) // 3 + 1):
        repeated = max(2 * period, 18 - period)
        if tokens[-1] == tokens[-1 - period] and tokens[-repeated:] == tokens[-repeated - period : -period]:
            return len(tokens) - repeated
    return len(tokens)
