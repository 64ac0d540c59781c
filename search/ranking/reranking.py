"""Reorders the best few stories by a model that reads the query beside each one's best passage."""

from analysis.text import meaning
from search.query.plan import Plan
from search.ranking.candidates import Candidate
from search.ranking.nearness import focus_of
from search.ranking.weights import weighed

# Chosen with benchmarks.retrieval.
RERANKED = 10  # stories at most
WITHIN_REACH = 0.15  # below the best score; stories further down never win
PASSAGE = 80


def rerank(candidates: list[Candidate], plan: Plan) -> None:
    """Reorders the best few candidates by a cross-encoder, which reads the query beside each one's best passage.

    The model takes half of a query's time, so it reads only what it might reorder or the cut-off needs it for.
    """
    rivals = [each for each in candidates[:RERANKED] if each.score > candidates[0].score - WITHIN_REACH]
    legible = [each for each in rivals if each.entry.language == "en" and len(each.entry.places)]
    settled = (len(rivals) == 1 and rivals[0].exact) or (len(plan.terms) == 1 and all(each.found() for each in legible))
    if settled or not legible:
        return
    odds = meaning.relevance(plan.text, [_best_passage(each, plan) for each in legible])
    # A story that it cannot read takes its neighbours' average, and none falls below those that were not reranked.
    lowest, average = min(odds), sum(odds) / len(odds)
    for candidate, relevance in zip(legible, odds, strict=True):
        candidate.relevance = relevance
    for candidate in rivals:
        relevance = average if candidate.relevance is None else candidate.relevance
        candidate.bonus = weighed("rerank", {"relevance": relevance - lowest})
    candidates.sort(key=lambda candidate: -candidate.score - candidate.bonus)


def _best_passage(candidate: Candidate, plan: Plan) -> str:
    focus = focus_of(candidate, plan)
    first = focus.first - PASSAGE // 3 if focus.spot else focus.first
    first = max(min(first, focus.limits.stop - PASSAGE), focus.limits.start)
    headings = dict.fromkeys(aside.text[:200] for _, aside in candidate.asides if aside.kind != "alternative")
    return ". ".join([*list(headings)[:2], candidate.entry.wording(first, min(first + PASSAGE, focus.limits.stop) - 1)])
