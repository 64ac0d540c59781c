"""Measures term proximity in a story, and chooses its best passage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from search.query.matching import speaker_turns
from search.query.plan import QueryPlan
from search.ranking.candidates import ALTERNATIVE_STRENGTH, Candidate, TermMatch

# Chosen with benchmarks.retrieval.
SENTENCE_POSITIONS = 16
PARAGRAPH_POSITIONS = 70
MAX_MATCHES = 400  # that are considered in one story
# These are added to a passage's coverage of the query when the best is chosen. Chosen with benchmarks.journalist.
COSINE_WEIGHT = 0.1  # times its paragraph's cosine with the query
BIGRAM_WEIGHT = 0.5  # times its coverage of the query's bigrams


class BestPassage(NamedTuple):
    """The best passage is the run of a story's positions that answers the query best."""

    first: int
    last: int
    match: TermMatch | None  # its first, unless it was chosen for its meaning or its speaker alone
    limits: range  # the whole story, or the turn of the speaker who was asked for


def proximity_features(candidate: Candidate, plan: QueryPlan) -> dict[str, float]:
    """Returns how much of the query's IDF the story has: anywhere, close together, adjacent, and in its title."""
    shares = plan.idf_shares
    matches = _strongest([*candidate.matches, *candidate.weak_matches], shares)
    elsewhere = _side_field_strengths(candidate)

    def densest(length: int) -> float:
        return max(_coverage(window, shares, elsewhere) for window in [[], *_windows(matches, length)])

    return {
        "coverage": _coverage(matches, shares, elsewhere),
        "sentence": densest(SENTENCE_POSITIONS),
        "paragraph": densest(PARAGRAPH_POSITIONS),
        "pairs": _bigram_coverage(_strongest(candidate.matches, shares), shares),
        "title": sum(
            shares[number] for number in {n for n, side_field in candidate.side_fields if side_field.kind == "title"}
        ),
    }


def visible_coverage(candidate: Candidate, plan: QueryPlan) -> float:
    """Returns the share of the query's IDF that the story has, leaving out its weak matches."""
    return _coverage(candidate.matches, plan.idf_shares, _side_field_strengths(candidate))


def best_passage(candidate: Candidate, plan: QueryPlan) -> BestPassage:
    entry, shares = candidate.entry, plan.idf_shares
    turns = (plan.speakers and speaker_turns(entry, plan.speakers)) or [range(len(entry.tokens))]
    cosines = candidate.cosines or [0.0] * len(entry.breaks)

    def worth(window: Sequence[TermMatch]) -> float:
        meaning = cosines[entry.paragraph_at(window[0].first)]
        return (
            _coverage(window, shares, {}) + BIGRAM_WEIGHT * _bigram_coverage(window, shares) + COSINE_WEIGHT * meaning
        )

    if best := max(_windows(_strongest(candidate.matches, shares), SENTENCE_POSITIONS), key=worth, default=None):
        turn = next(turn for turn in turns if best[0].first in turn)
        return BestPassage(best[0].first, max(match.last for match in best if match.first in turn), best[0], turn)
    turn = max(turns, key=len)
    first = turn.start if plan.speakers else entry.breaks[cosines.index(max(cosines))]
    return BestPassage(first, first, None, turn)


def _side_field_strengths(candidate: Candidate) -> dict[int, float]:
    """Returns the strength of each term that a side field has."""
    certain = {number: 1.0 for number, side_field in candidate.side_fields if side_field.kind != "alternative"}
    return {number: ALTERNATIVE_STRENGTH for number, _ in candidate.side_fields} | certain


def _strongest(matches: Iterable[TermMatch], shares: Sequence[float]) -> list[TermMatch]:
    """Returns the strongest matches, in the story's order."""
    return sorted(sorted(matches, key=lambda match: -shares[match.term] * match.strength)[:MAX_MATCHES])


def _windows(matches: Sequence[TermMatch], length: int) -> Iterator[Sequence[TermMatch]]:
    """Yields the runs of matches that start within so many positions, leaving out any that is part of another."""
    end = 0
    for start, match in enumerate(matches):
        reached = end
        while end < len(matches) and matches[end].first < match.first + length:
            end += 1
        if end > reached:
            yield matches[start:end]


def _coverage(matches: Iterable[TermMatch], shares: Sequence[float], given: Mapping[int, float]) -> float:
    strengths = dict(given)
    for match in matches:
        if match.strength > strengths.get(match.term, 0):
            strengths[match.term] = match.strength
    return sum(shares[number] * strength for number, strength in strengths.items())


def _bigram_coverage(matches: Sequence[TermMatch], shares: Sequence[float]) -> float:
    neighbours = {
        one.term: min(one.strength, other.strength)
        for one, other in pairwise(matches)
        if other.term == one.term + 1 and other.first - one.last <= 2
    }
    return sum((shares[number] + shares[number + 1]) / 2 * strength for number, strength in neighbours.items())
