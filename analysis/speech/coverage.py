"""Holds words against the speech that was detected: none outside it, and none of it without words."""

from collections.abc import Sequence

from analysis.speech.windows import Window, runs
from analysis.timeline import Span, Word, overlapping

_SLACK = 0.25  # seconds by which a word's edges may be off
_LEAST_MISSED = 0.8  # seconds of speech; less is a breath, a laugh or a drawn-out word
_RUN, _QUICKEST_WORD = 4, 0.05  # nobody says four words at this pace
_SURE = 0.6  # a word this likely stands even where the detector heard no voice


def said_in_earnest(words: Sequence[Word], window: Window) -> list[Word]:
    """Without the runs of words for which there was no time, or no voice. A decoder's inventions are such."""
    invented: set[int] = set()
    for first in range(len(words) - _RUN + 1):
        if words[first + _RUN - 1].end - words[first].start < _RUN * _QUICKEST_WORD:
            invented.update(range(first, first + _RUN))
    for place, word in enumerate(words):
        voiced = window.part(Span(word.start - _SLACK, word.end + _SLACK)).perhaps_spoken
        if not voiced and word.confidence < _SURE:
            invented.add(place)
    # What is left of a loop that was cut short gets the window's last instant.
    if len(words) > 1 and words[-1].end - words[-1].start < _QUICKEST_WORD and words[-1].start > words[-2].end + _SLACK:
        invented.add(len(words) - 1)
    return [word for place, word in enumerate(words) if place not in invented]


def missed_speech(words: Sequence[Word], window: Window) -> list[Span]:
    """Stretches between words in which somebody may speak."""
    edges = [-_SLACK, *(edge for word in words for edge in (word.start, word.end)), window.duration + _SLACK]
    missed = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        inner = Span(start + _SLACK, end - _SLACK)
        if inner.start < inner.end and window.part(inner).perhaps_spoken >= _LEAST_MISSED:
            missed.append(Span(max(start, 0.0), min(end, window.duration)))
    return missed


def gaps(words: Sequence[Word], window: Window) -> list[Span]:
    """The missed speech of which the detector is sure, without the quiet around it."""
    found: list[Span] = []
    for missed in missed_speech(words, window):
        inside = overlapping(runs(window.speech), missed.start + _SLACK, missed.end - _SLACK)
        for number, run in enumerate(inside):
            start, end = max(run.start, missed.start), min(run.end, missed.end)
            if number and start - found[-1].end < _LEAST_MISSED:
                start = found.pop().start
            found.append(Span(start, end))
    return [gap for gap in found if gap.end - gap.start >= _LEAST_MISSED]
