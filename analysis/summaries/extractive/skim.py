"""Plays a story, or several, in a chosen time."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from analysis.summaries.description import Description, Phrase
from analysis.summaries.extractive.mmr import MmrCandidate, select_mmr
from analysis.summaries.extractive.query_bias import QUERY_WEIGHT, are_hit, sentence_candidates
from analysis.timeline import Seconds, Span

LENGTH_TOLERANCE = 0.1  # a share of the time asked for
KNAPSACK_STEPS = 400  # into which the time asked for is divided
PARTIAL_SENTENCE_WEIGHT = 0.6  # a factor for each second of part of a sentence, beside the whole
UNIT_DECAY = 0.6  # among several stories, a factor for each further unit of one, so that all are seen
BRIDGED_PAUSE_SECONDS = 1.0  # a shorter pause between two pieces is played rather than cut


class _Unit(NamedTuple):
    """A unit is a sentence's phrases. A skim plays all of them, or the first few, and never starts in the middle."""

    story: int
    phrases: Sequence[Phrase]
    worth: float  # a second


def skim(story: Description, seconds: Seconds, query: str = "", hits: Sequence[Span] = ()) -> list[Span]:
    """Returns whole phrases, in order, that last within a tenth of `seconds` wherever that can be done."""
    return skim_all([story], seconds, query, [hits])[0]


def skim_all(
    stories: Sequence[Description], seconds: Seconds, query: str = "", hits: Sequence[Sequence[Span]] = ()
) -> list[list[Span]]:
    """Returns each story's part of one skim. The stories come best first."""
    units = []
    for rank, story in enumerate(stories):
        ranked = _ranked_units(rank, story, seconds, query, hits[rank] if hits else ())
        if len(stories) > 1:
            ranked = [one._replace(worth=UNIT_DECAY**at / (1 + rank / 8) + 1e-6) for at, one in enumerate(ranked)]
        units += ranked
    chosen = _knapsack(units, seconds) if units and seconds > 0 else []
    spare = seconds * (1 + LENGTH_TOLERANCE) - sum(phrase.end - phrase.start for _, phrase in chosen)
    skims: list[list[Span]] = [[] for _ in stories]
    for rank, phrase in sorted(chosen):
        spans = skims[rank]
        if spans and (pause := phrase.start - spans[-1].end) <= max(min(BRIDGED_PAUSE_SECONDS, spare), 0.011):
            spans[-1], spare = Span(spans[-1].start, phrase.end), spare - pause
        else:
            spans.append(Span(phrase.start, phrase.end))
    return skims


def _ranked_units(rank: int, story: Description, seconds: Seconds, query: str, hits: Sequence[Span]) -> list[_Unit]:
    """Returns the story's units that could be wanted, best first."""
    by_sentence = sentence_candidates(story, query, hits)
    numbered = enumerate(story.phrases)
    groups = [
        [phrase for _, phrase in group]
        for _, group in groupby(numbered, key=lambda each: each[1].sentence if each[1].sentence >= 0 else -1 - each[0])
    ]
    places = {group[0].sentence: at for at, group in enumerate(groups)}
    options = []
    for group, is_hit in zip(groups, are_hit([group[0] for group in groups], hits), strict=True):
        score, time = sum(phrase.score for phrase in group) / len(group), _length(group)
        if (place := group[0].sentence) < 0:
            options.append(MmrCandidate(score + QUERY_WEIGHT * is_hit, time, frozenset()))
        else:
            one = by_sentence[place]
            needs = None if one.needs is None else places.get(one.needs)
            options.append(MmrCandidate(score + one.score - story.sentences[place].score, time, one.terms, needs))
    good = select_mmr(options, budget=2 * seconds + 60)
    # A unit is worth no more than those chosen before it, among which is any that it needs.
    raised = {options[at].needs: options[at].score for at in reversed(good)}
    worths = list(accumulate((max(options[at].score, raised.get(at, 0)) for at in good), min))
    units = [
        _Unit(rank, groups[at], worth * 0.999**order)
        for order, (at, worth) in enumerate(zip(good, worths, strict=True))
    ]
    if sum(options[at].cost for at in good) < 2 * seconds:  # then repeats and greetings may have to fill the time
        units += [_Unit(rank, groups[at], 0.0) for at in sorted(set(range(len(groups))) - set(good))]
    return units


def _length(phrases: Sequence[Phrase]) -> Seconds:
    return sum(phrase.end - phrase.start for phrase in phrases)


def _knapsack(units: Sequence[_Unit], seconds: Seconds) -> list[tuple[int, Phrase]]:
    """Finds the best way to fill each total length, and returns the best of those that are near enough."""
    if sum(_length(unit.phrases) for unit in units) <= seconds:
        return [(unit.story, phrase) for unit in units for phrase in unit.phrases]
    steps = max(KNAPSACK_STEPS, min(int(seconds), 10 * KNAPSACK_STEPS))
    # There is always room for the best sentence's first phrase: a skim that is too long beats none.
    step = max(seconds, _length(max(units, key=lambda unit: unit.worth).phrases[:1])) / steps

    def size(unit: _Unit, count: int) -> int:
        return max(1, round(_length(unit.phrases[:count]) / step))

    best = np.full(2 * steps, -np.inf)
    best[0] = 0
    taken = np.zeros((len(units), len(best)), np.uint8)
    for row, unit in enumerate(units):
        before = best.copy()
        for count in range(1, min(len(unit.phrases), 255) + 1):
            if (width := size(unit, count)) < len(best):
                gain = width * unit.worth * (1 if count == len(unit.phrases) else PARTIAL_SENTENCE_WEIGHT)
                better = np.flatnonzero(before[:-width] + gain > best[width:])
                best[better + width], taken[row, better + width] = before[better] + gain, count
    lengths = np.flatnonzero(best[1:] > -np.inf) + 1
    misses = np.abs(lengths * step / seconds - 1)
    near = misses <= 0.9 * LENGTH_TOLERANCE  # the rest is for rounding
    # Worth a second, so that the longest does not always win. A miss is paid for in worth.
    value = best[lengths] / lengths * np.where(near, 1 - misses, 1 / (1 + 3 * misses))
    length = int(lengths[np.argmax(np.where(near, value, -1) if near.any() else value)])
    chosen = []
    for row in reversed(range(len(units))):
        if count := int(taken[row, length]):
            chosen += [(units[row].story, phrase) for phrase in units[row].phrases[:count]]
            length -= size(units[row], count)
    return chosen
