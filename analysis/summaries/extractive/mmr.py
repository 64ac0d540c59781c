"""Selects candidates under a budget, without repeats, by maximal marginal relevance (MMR)."""

from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import fsum, inf
from typing import NamedTuple

MAX_REDUNDANCY = 0.7  # a candidate that shares more of its terms than this with a chosen one repeats it
DEPENDENT_WEIGHT = 0.7  # a factor for a candidate's score while it would bring another with it


class MmrCandidate(NamedTuple):
    score: float
    cost: float  # words or seconds
    terms: frozenset[str]
    needs: int | None = None  # the earlier candidate without which this one makes no sense


def select_mmr(
    candidates: Sequence[MmrCandidate],
    budget: float = inf,
    most: float = inf,
    weights: Mapping[str, float] | None = None,
) -> list[int]:
    """Returns the places of the chosen candidates, best first.

    A candidate comes after the one that it needs, or not at all. Given the terms' `weights`, it also loses the share of
    its weight that the chosen candidates hold between them.
    """
    chosen: dict[int, None] = {}
    holding: dict[str, list[int]] = {}  # for each term, the chosen candidates that have it

    def bundle(place: int) -> list[int]:
        needed = candidates[place].needs
        return [place] if needed is None or needed in chosen else [*bundle(needed), place]

    def gain(place: int) -> float:
        one = candidates[place]
        shared: dict[int, int] = {}
        for other in (other for term in one.terms for other in holding.get(term, ()) if other != one.needs):
            shared[other] = shared.get(other, 0) + 1
        redundancy = max(shared.values(), default=0) / (len(one.terms) or 1)
        weight = DEPENDENT_WEIGHT if len(bundle(place)) > 1 else 1
        novelty = 1 - redundancy * redundancy
        if weights and one.terms:
            new = fsum(weights[term] for term in one.terms if term not in holding)
            novelty = new / fsum(weights[term] for term in one.terms)
        return 0.0 if redundancy > MAX_REDUNDANCY else one.score * novelty * weight

    # Lazy greedy selection: each waits with the most that it could gain, and goes back in line if it has lost some.
    waiting = [(-one.score, place) for place, one in enumerate(candidates) if one.score > 0]
    heapify(waiting)
    while waiting and len(chosen) < most:
        bound, place = heappop(waiting)
        together = bundle(place)
        cost = sum(candidates[member].cost for member in together)
        if place in chosen or cost > budget or len(chosen) + len(together) > most or (worth := gain(place)) <= 0:
            continue
        if worth < -bound:
            heappush(waiting, (-worth, place))
            continue
        budget -= cost
        for member in together:
            chosen[member] = None
            for term in candidates[member].terms:
                holding.setdefault(term, []).append(member)
    return list(chosen)
