"""Reorders the best few stories by a model that reads the query beside each one's best passage."""

from analysis.text import meaning
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate
from search.ranking.proximity import best_passage
from search.ranking.weights import linear_score

# Chosen with benchmarks.retrieval.
RERANK_DEPTH = 10  # stories at most
RERANK_SCORE_MARGIN = 0.15  # below the best score; stories further down never win
RERANK_PASSAGE_POSITIONS = 80


def rerank(candidates: list[Candidate], plan: QueryPlan) -> None:
    """Reorders the best few candidates by a cross-encoder, which reads the query beside each one's best passage.

    The model takes half of a query's time, so it reads only what it might reorder or the cut-off needs it for.
    """
    contenders = [each for each in candidates[:RERANK_DEPTH] if each.score > candidates[0].score - RERANK_SCORE_MARGIN]
    readable = [each for each in contenders if each.entry.language == "en" and len(each.entry.places)]
    settled = (len(contenders) == 1 and contenders[0].exact) or (
        len(plan.terms) == 1 and all(each.found_terms() for each in readable)
    )
    if settled or not readable:
        return
    odds = meaning.relevance(plan.text, [_reranker_input(each, plan) for each in readable])
    # A story that it cannot read takes its neighbours' average, and none falls below those that were not reranked.
    lowest, average = min(odds), sum(odds) / len(odds)
    for candidate, relevance in zip(readable, odds, strict=True):
        candidate.relevance = relevance
    for candidate in contenders:
        relevance = average if candidate.relevance is None else candidate.relevance
        candidate.rerank_bonus = linear_score("rerank", {"relevance": relevance - lowest})
    candidates.sort(key=lambda candidate: -candidate.score - candidate.rerank_bonus)


def _reranker_input(candidate: Candidate, plan: QueryPlan) -> str:
    best = best_passage(candidate, plan)
    first = best.first - RERANK_PASSAGE_POSITIONS // 3 if best.match else best.first
    first = max(min(first, best.limits.stop - RERANK_PASSAGE_POSITIONS), best.limits.start)
    headings = dict.fromkeys(aside.text[:200] for _, aside in candidate.asides if aside.kind != "alternative")
    return ". ".join(
        [
            *list(headings)[:2],
            candidate.entry.wording(first, min(first + RERANK_PASSAGE_POSITIONS, best.limits.stop) - 1),
        ]
    )
