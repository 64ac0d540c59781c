"""Cuts speech into phrases, each short enough to be in one voice and long enough to tell which."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from analysis.text.sentences import sentences
from analysis.timeline import Seconds, Span, Transcript, Word

MAX_PHRASE_SECONDS = 3.2  # two of the encoder's windows
MAX_PHRASE_PAUSE_SECONDS = 0.5  # a longer one always ends a phrase


class SpeechPhrase(NamedTuple):
    """A phrase is short enough to be in one voice, and long enough to tell which."""

    start: Seconds
    end: Seconds
    opens_sentence: bool


def split_into_phrases(words: Sequence[Word], gaps: Sequence[Span] = ()) -> list[SpeechPhrase]:
    """Returns phrases in order and without overlap. `gaps` is speech for which there are no words."""
    unrecognised = [
        Word("-", *piece)
        for gap in gaps
        for piece in pairwise(np.linspace(*gap, ceil(gap.end - gap.start) + 1).tolist())
    ]
    spoken = sorted([*words, *unrecognised], key=lambda word: word.start)
    phrases: list[SpeechPhrase] = []
    for sentence in sentences(Transcript(spoken)):
        for number, run in enumerate(_split_sentence(sentence)):
            start = max(run[0].start, phrases[-1].end if phrases else 0.0)
            if run[-1].end > start:
                phrases.append(SpeechPhrase(start, run[-1].end, number == 0))
    return phrases


def _split_sentence(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Splits at the longest pause, or else near the middle, until the parts are short."""
    start, end = words[0].start, words[-1].end
    pauses = [after.start - before.end for before, after in pairwise(words)]
    if not pauses or (end - start <= MAX_PHRASE_SECONDS and max(pauses) <= MAX_PHRASE_PAUSE_SECONDS):
        return [words]

    def score(at: int) -> float:
        shorter_side = min(words[at - 1].end - start, end - words[at].start)
        return pauses[at - 1] + 0.1 * words[at - 1].text.endswith(",") + 0.2 * min(shorter_side, MAX_PHRASE_SECONDS / 2)

    cut = max(range(1, len(words)), key=score)
    return _split_sentence(words[:cut]) + _split_sentence(words[cut:])
