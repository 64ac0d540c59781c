"""Corrects an engine's word times by the sound itself."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.speech.coverage import missed_speech
from analysis.speech.detector import TICK
from analysis.speech.windows import Window, runs
from analysis.timeline import Word, overlap, overlapping

# Chosen with benchmarks/speech_accuracy.py, on its tuning half.
_FAINT = 2.2  # bels below a word's loudest; a breath is fainter
_PAUSE = 0.4
_BRIEF = 0.15
_SHORTEST = 0.02


def fitted_to_speech(words: Sequence[Word], window: Window) -> list[Word]:
    """Takes pauses and breaths out of words, and puts their times in order."""
    speech, levels = runs(window.speech), window.levels()
    fitted = []
    for word in words:
        if touched := overlapping(speech, word.start, word.end):
            most = max(overlap(run, word) for run in touched)
            main = [run for run in touched if overlap(run, word) >= most / 2]
            word = word._replace(start=max(word.start, main[0].start - TICK), end=min(word.end, main[-1].end))
        else:
            word = word._replace(start=max(word.start, word.end - _BRIEF * (1 + len(word.text) / 2)))
        fitted.append(_from_its_onset(word, levels))
    return in_order(_with_openers_rejoined(fitted, window, levels), window)


def in_order(words: Sequence[Word], window: Window) -> list[Word]:
    """Each word takes some time, after the one before and inside the window."""
    ordered: list[Word] = []
    for place, word in enumerate(words):
        latest = window.duration - _SHORTEST * (len(words) - place)
        start = max(min(word.start, latest), ordered[-1].end if ordered else 0.0)
        ordered.append(word._replace(start=start, end=max(min(word.end, latest + _SHORTEST), start + _SHORTEST)))
    return ordered


def _from_its_onset(word: Word, levels: NDArray[np.float32]) -> Word:
    first, last = int(word.start / TICK), int(word.end / TICK)
    around = levels[first : last + 6]
    if not len(around):
        return word
    onset = (first + int((around > around.max() - _FAINT).argmax()) - 1) * TICK
    return word._replace(start=max(word.start, min(onset, word.end - 2 * TICK)))


def _with_openers_rejoined(words: list[Word], window: Window, levels: NDArray[np.float32]) -> list[Word]:
    """The decoder looks about before it starts a sentence, so its first word may be timed on the wrong side of a
    pause, or of speech that was skipped."""
    skipped_from = {span.start for span in missed_speech(words, window)}
    for place, (word, following) in enumerate(pairwise(words)):
        opens = place == 0 or words[place - 1].text.rstrip("\"”’'").endswith((".", "?", "!"))
        if not (opens and word.text[-1].isalnum() and following.start - word.end > _PAUSE):
            continue
        own, next_level = (
            levels[int(w.start / TICK) : int(w.end / TICK) + 1].max(initial=-9) for w in (word, following)
        )
        if word.end in skipped_from or word.end - word.start < _BRIEF or own < next_level - _FAINT:
            words[place] = word._replace(start=following.start - _BRIEF, end=following.start)
    return words
