"""Decides which candidates are shown, so that a query for something absent finds nothing."""

from search.candidates import Candidate
from search.plan import Plan


def admitted(candidates: list[Candidate], plan: Plan) -> list[Candidate]:
    wanted = {number for number, each in enumerate(plan.terms) if each.wanted}
    best = max((each.score for each in candidates), default=0)
    if best < 0.3:
        return [each for each in candidates if each.found() >= wanted]
    return [each for each in candidates if each.found() >= wanted or each.score > 0.5 * best]
