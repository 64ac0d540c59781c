"""Corrects an engine's word times by the sound itself."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.speech.coverage import missed_speech
from analysis.speech.vad import FRAME_SECONDS
from analysis.speech.windows import SpeechWindow, flagged_spans
from analysis.timeline import Word, overlap, overlapping

# These were chosen with benchmarks/speech_accuracy.py, on its tuning half.
_FAINT_BELS = 2.2  # below a word's loudest frame; a breath is fainter
_PAUSE_SECONDS = 0.4
_BRIEF_WORD_SECONDS = 0.15
_MIN_WORD_SECONDS = 0.02


def refine_word_times(words: Sequence[Word], window: SpeechWindow) -> list[Word]:
    """Takes pauses and breaths out of words, and puts their times in order."""
    speech, levels = flagged_spans(window.speech), window.levels()
    fitted = []
    for word in words:
        if touched := overlapping(speech, word.start, word.end):
            most = max(overlap(run, word) for run in touched)
            main = [run for run in touched if overlap(run, word) >= most / 2]
            word = word._replace(start=max(word.start, main[0].start - FRAME_SECONDS), end=min(word.end, main[-1].end))
        else:
            word = word._replace(start=max(word.start, word.end - _BRIEF_WORD_SECONDS * (1 + len(word.text) / 2)))
        fitted.append(_trim_to_onset(word, levels))
    return make_monotonic(_reattach_first_words(fitted, window, levels), window)


def make_monotonic(words: Sequence[Word], window: SpeechWindow) -> list[Word]:
    """Adjusts times so that each word has a length, follows the one before and lies inside the window."""
    ordered: list[Word] = []
    for place, word in enumerate(words):
        latest = window.duration - _MIN_WORD_SECONDS * (len(words) - place)
        start = max(min(word.start, latest), ordered[-1].end if ordered else 0.0)
        ordered.append(
            word._replace(start=start, end=max(min(word.end, latest + _MIN_WORD_SECONDS), start + _MIN_WORD_SECONDS))
        )
    return ordered


def _trim_to_onset(word: Word, levels: NDArray[np.float32]) -> Word:
    first, last = int(word.start / FRAME_SECONDS), int(word.end / FRAME_SECONDS)
    around = levels[first : last + 6]
    if not len(around):
        return word
    onset = (first + int((around > around.max() - _FAINT_BELS).argmax()) - 1) * FRAME_SECONDS
    return word._replace(start=max(word.start, min(onset, word.end - 2 * FRAME_SECONDS)))


def _reattach_first_words(words: list[Word], window: SpeechWindow, levels: NDArray[np.float32]) -> list[Word]:
    """Moves a sentence's first word up to its second, if it was timed before a pause or before skipped speech.

    The decoder's attention wanders before it starts a sentence, which causes such times.
    """
    skipped_from = {span.start for span in missed_speech(words, window)}
    for place, (word, following) in enumerate(pairwise(words)):
        opens = place == 0 or words[place - 1].text.rstrip("\"”’'").endswith((".", "?", "!"))
        if not (opens and word.text[-1].isalnum() and following.start - word.end > _PAUSE_SECONDS):
            continue
        own, next_level = (
            levels[int(w.start / FRAME_SECONDS) : int(w.end / FRAME_SECONDS) + 1].max(initial=-9)
            for w in (word, following)
        )
        if word.end in skipped_from or word.end - word.start < _BRIEF_WORD_SECONDS or own < next_level - _FAINT_BELS:
            words[place] = word._replace(start=following.start - _BRIEF_WORD_SECONDS, end=following.start)
    return words
