"""Cuts a story into paragraphs: what a hit plays, or shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from math import inf, log

from analysis.text.sentences import sentences
from analysis.timeline import Evidence, Seconds, Span

IDEAL_SECONDS = 20.0
IDEAL_CHARACTERS = 500.0
CUT_REACH_SECONDS = 0.6  # editors cut a little before or after the breath between two sentences
# A break gains these, against a cost of one for a paragraph of half or twice the ideal length.
GAIN_AT_CUT = 0.8
GAIN_AT_NEW_SPEAKER = 0.8
GAIN_AT_WRITTEN_BREAK = 1.5
GAIN_A_SECOND_OF_PAUSE = 0.3
BASE_GAIN = -0.6


def paragraphs(story: Evidence) -> list[Span]:
    """Returns spans that cover the story, chosen by dynamic programming.

    Each starts at a sentence: on the cut, where one falls in the pause before it.
    """
    breaks = [(story.span.start, 0.0), *_possible_breaks(story), (story.span.end, 0.0)]
    ideal = IDEAL_SECONDS if story.timed else IDEAL_CHARACTERS
    best = [(0.0, 0)]  # the highest gain up to each break, and the break before it
    for last, (end, gain) in enumerate(breaks[1:], 1):
        choice = (-inf, last - 1)
        for first in range(last - 1, -1, -1):
            length = max(end - breaks[first][0], 1e-3) / ideal
            if length > 3 and first < last - 1:
                break
            choice = max(choice, (best[first][0] + gain - 2 * log(length, 2) ** 2 / (1 + (length < 1)), first))
        best.append(choice)
    chosen = [len(breaks) - 1]
    while chosen[-1]:
        chosen.append(best[chosen[-1]][1])
    return [Span(breaks[first][0], breaks[last][0]) for first, last in pairwise(reversed(chosen))]


def _possible_breaks(story: Evidence) -> list[tuple[Seconds, float]]:
    """Returns the time and the gain of a break before each sentence but the first."""
    cuts = [shot.start for shot in story.pictures.shots]
    marks = sorted(mark.at for mark in story.transcript.marks)
    changes = [turn.start for before, turn in pairwise(story.voices.turns) if before.speaker != turn.speaker]
    breaks = []
    for before, sentence in pairwise(sentences(story.transcript)):
        last, first = before[-1], sentence[0]
        if not last.start < first.start < story.span.end:
            continue
        marked = bisect_right(marks, last.start) < bisect_right(marks, first.start)
        if not story.timed:
            breaks.append((first.start, BASE_GAIN + GAIN_AT_WRITTEN_BREAK * marked))
            continue
        gain = BASE_GAIN + GAIN_A_SECOND_OF_PAUSE * min(max(first.start - last.end, 0.0), 3.0)
        gain += GAIN_AT_NEW_SPEAKER * (marked or bool(times_between(changes, last.end - 0.1, first.end)))
        gain += GAIN_AT_CUT * bool(times_between(cuts, last.end - CUT_REACH_SECONDS, first.start + CUT_REACH_SECONDS))
        in_pause = times_between(cuts, max(last.end - 0.1, last.start + 0.01), first.start)
        breaks.append((in_pause[-1] if in_pause else first.start, gain))
    return breaks


def times_between(times: Sequence[Seconds], earliest: Seconds, latest: Seconds) -> Sequence[Seconds]:
    return times[bisect_left(times, earliest) : bisect_right(times, latest)]
