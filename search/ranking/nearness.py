"""Measures term proximity in a story, and chooses its best passage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from search.query.plan import Plan
from search.query.terms import turns_of
from search.ranking.candidates import ALTERNATIVE, Candidate, Spot

# Chosen with benchmarks.retrieval.
SENTENCE = 16
PARAGRAPH = 70
MOST_SPOTS = 400  # that are considered in one story
# These are added to a passage's coverage of the query when the best is chosen. Chosen with benchmarks.journalist.
FOR_MEANING = 0.1  # times its paragraph's cosine with the query
FOR_PAIRS = 0.5  # times its coverage of the query's bigrams


class Focus(NamedTuple):
    """The best passage is the run of a story's positions that answers the query best."""

    first: int
    last: int
    spot: Spot | None  # its first, unless it was chosen for its meaning or its speaker alone
    limits: range  # the whole story, or the turn of the speaker who was asked for


def nearness(candidate: Candidate, plan: Plan) -> dict[str, float]:
    """Returns how much of the query's IDF the story has: anywhere, close together, adjacent, and in its title."""
    shares = plan.shares
    spots = _strongest([*candidate.spots, *candidate.hints], shares)
    elsewhere = _in_asides(candidate)

    def densest(length: int) -> float:
        return max(_covered(stretch, shares, elsewhere) for stretch in [[], *_stretches(spots, length)])

    return {
        "coverage": _covered(spots, shares, elsewhere),
        "sentence": densest(SENTENCE),
        "paragraph": densest(PARAGRAPH),
        "pairs": _pairs(_strongest(candidate.spots, shares), shares),
        "title": sum(shares[number] for number in {n for n, aside in candidate.asides if aside.kind == "title"}),
    }


def shown_share(candidate: Candidate, plan: Plan) -> float:
    """Returns the share of the query's IDF that the story has, leaving out its weak matches."""
    return _covered(candidate.spots, plan.shares, _in_asides(candidate))


def focus_of(candidate: Candidate, plan: Plan) -> Focus:
    entry, shares = candidate.entry, plan.shares
    turns = (plan.speakers and turns_of(entry, plan.speakers)) or [range(len(entry.places))]
    cosines = candidate.cosines or [0.0] * len(entry.breaks)

    def worth(stretch: Sequence[Spot]) -> float:
        meaning = cosines[entry.paragraph_at(stretch[0].first)]
        return _covered(stretch, shares, {}) + FOR_PAIRS * _pairs(stretch, shares) + FOR_MEANING * meaning

    if best := max(_stretches(_strongest(candidate.spots, shares), SENTENCE), key=worth, default=None):
        turn = next(turn for turn in turns if best[0].first in turn)
        return Focus(best[0].first, max(spot.last for spot in best if spot.first in turn), best[0], turn)
    turn = max(turns, key=len)
    first = turn.start if plan.speakers else entry.breaks[cosines.index(max(cosines))]
    return Focus(first, first, None, turn)


def _in_asides(candidate: Candidate) -> dict[int, float]:
    """Returns the strength of each term that a side field has."""
    certain = {number: 1.0 for number, aside in candidate.asides if aside.kind != "alternative"}
    return {number: ALTERNATIVE for number, _ in candidate.asides} | certain


def _strongest(spots: Iterable[Spot], shares: Sequence[float]) -> list[Spot]:
    """Returns the strongest matches, in the story's order."""
    return sorted(sorted(spots, key=lambda spot: -shares[spot.term] * spot.strength)[:MOST_SPOTS])


def _stretches(spots: Sequence[Spot], length: int) -> Iterator[Sequence[Spot]]:
    """Yields the runs of matches that start within so many positions, leaving out any that is part of another."""
    end = 0
    for start, spot in enumerate(spots):
        reached = end
        while end < len(spots) and spots[end].first < spot.first + length:
            end += 1
        if end > reached:
            yield spots[start:end]


def _covered(spots: Iterable[Spot], shares: Sequence[float], given: Mapping[int, float]) -> float:
    strengths = dict(given)
    for spot in spots:
        if spot.strength > strengths.get(spot.term, 0):
            strengths[spot.term] = spot.strength
    return sum(shares[number] * strength for number, strength in strengths.items())


def _pairs(spots: Sequence[Spot], shares: Sequence[float]) -> float:
    neighbours = {
        one.term: min(one.strength, other.strength)
        for one, other in pairwise(spots)
        if other.term == one.term + 1 and other.first - one.last <= 2
    }
    return sum((shares[number] + shares[number + 1]) / 2 * strength for number, strength in neighbours.items())
