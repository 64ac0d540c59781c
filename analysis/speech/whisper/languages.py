"""Which language is spoken in each part of a window."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from analysis.speech.detector import TICK
from analysis.speech.whisper.network import Encoded
from analysis.speech.windows import Window
from analysis.timeline import Passage
from analysis.viterbi import likeliest_path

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
    support[0] += _CHANGE * (np.array(codes) == expected if expected in codes else np.square(whole))
    # Languages mostly change at good pauses.
    costs = _CHANGE + window.busyness()[[round(phrase.start / TICK) for phrase in phrases]] / 4
    labelled = zip(likeliest_path(support, costs), phrases, strict=True)
    runs = [(codes[label], [phrase for _, phrase in run]) for label, run in groupby(labelled, lambda pair: pair[0])]
    return [Passage(code, run[0].start, run[-1].end) for code, run in runs]
