"""Chooses the best of some candidates under a budget, without repeats (maximal marginal relevance)."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

REPEAT = 0.7  # a candidate with this share of its terms already said is a repeat


class Candidate(NamedTuple):
    score: float
    cost: float  # words or seconds
    terms: frozenset[str]
    needs: int | None = None  # the candidate without which this one makes no sense


def select(candidates: Sequence[Candidate], budget: float = inf, most: float = inf) -> list[int]:
    """The places of the chosen candidates, best first."""
    chosen: list[int] = []
    said: set[str] = set()
    for place in sorted(range(len(candidates)), key=lambda place: -candidates[place].score):
        one = candidates[place]
        if one.score > 0 and one.cost <= budget and len(chosen) < most:
            if len(one.terms & said) <= REPEAT * len(one.terms):
                chosen.append(place)
                said |= one.terms
                budget -= one.cost
    return chosen
