"""Which language is spoken in each part of a window."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from analysis.speech.detector import TICK
from analysis.speech.whisper.network import Encoded
from analysis.speech.windows import Window
from analysis.timeline import Passage

# Chosen with benchmarks/speech_accuracy.py, on its tuning half.
_PHRASE = 3.0  # seconds at most that are judged at a time
_CHANGE = 1.1  # the seconds of unmistakable speech that a change of language must explain


def language_stretches(
    window: Window, encoded: Encoded, codes: Sequence[str], before: Callable[[], str]
) -> list[Passage]:
    """Stretches that cover the window, each with its language's code. In doubt, the language `before` goes on."""
    phrases = window.phrases(_PHRASE)
    probabilities = encoded.languages(phrases)
    whole, by_phrase = probabilities[0], probabilities[1:]
    # Squared, so that only a sure verdict counts for much: neighbouring languages share their probability.
    support = np.square(by_phrase) * np.array([[window.part(phrase).spoken] for phrase in phrases])
    support += whole / 100
    second, first = np.sort(support[: len(support) // 2 + 1].sum(axis=0))[-2:]
    # Asking makes this window wait for the one before, so it is done only in doubt.
    expected = before() if first - second < _CHANGE else ""
    opening = np.array(codes) == expected if expected in codes else np.square(whole)
    # Languages mostly change at good pauses.
    costs = _CHANGE + window.busyness()[[round(phrase.start / TICK) for phrase in phrases[1:]]] / 4
    labelled = zip(_best_path(support, _CHANGE * opening, costs.tolist()), phrases, strict=True)
    runs = [(codes[label], [phrase for _, phrase in run]) for label, run in groupby(labelled, lambda pair: pair[0])]
    return [Passage(code, run[0].start, run[-1].end) for code, run in runs]


def _best_path(support: NDArray[np.floating], opening: NDArray[np.floating], costs: Sequence[float]) -> list[int]:
    """Viterbi's. `costs` are those of changing between one phrase and the next."""
    totals = [opening + support[0]]
    for row, cost in zip(support[1:], costs, strict=True):
        totals.append(np.maximum(totals[-1], totals[-1].max() - cost) + row)
    path = [int(totals[-1].argmax())]
    for total, cost in zip(totals[-2::-1], costs[::-1], strict=True):
        path.append(path[-1] if total[path[-1]] >= total.max() - cost else int(total.argmax()))
    return path[::-1]
