"""Holds words against the speech that was detected: none outside it, and none of it without words."""

from collections.abc import Sequence

from analysis.speech.windows import TICK, Window, runs
from analysis.timeline import Span, Word, overlap, overlapping

_SLACK = 0.25  # seconds by which a word's edges may be off
_LEAST_MISSED = 0.8  # seconds of speech; less is a breath, a laugh or a drawn-out word
_SHORTEST_WORD = 0.02


def fitted_to_speech(words: Sequence[Word], window: Window) -> list[Word]:
    """Takes pauses out of words, and puts their times in order."""
    speech = runs(window.speech)
    fitted: list[Word] = []
    for word in words:
        start, end = word.start, word.end
        if touched := overlapping(speech, start, end):
            most = max(overlap(run, word) for run in touched)
            main = [run for run in touched if overlap(run, word) >= most / 2]
            start, end = max(start, main[0].start - TICK), min(end, main[-1].end)
        start = max(start, fitted[-1].end if fitted else 0.0)
        if start + _SHORTEST_WORD <= window.duration + 1e-6:
            fitted.append(word._replace(start=start, end=min(max(end, start + _SHORTEST_WORD), window.duration)))
    return fitted


def missed_speech(words: Sequence[Word], window: Window) -> list[Span]:
    """Stretches between words in which somebody speaks."""
    edges = [-_SLACK, *(edge for word in words for edge in (word.start, word.end)), window.duration + _SLACK]
    missed = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if end - start > _LEAST_MISSED + 2 * _SLACK:
            speech = window.part(Span(start + _SLACK, end - _SLACK)).speech
            if speech.sum() * TICK >= _LEAST_MISSED:
                missed.append(Span(max(start, 0.0), min(end, window.duration)))
    return missed
