"""Decides which candidates are shown, so that a query for something absent finds nothing."""

from math import log

from search.candidates import Candidate
from search.plan import Plan
from search.weights import weighed

# Chosen with benchmarks.retrieval and benchmarks.absent_queries.
CONVINCING = 0.0  # log odds that a story answers the query
PLAUSIBLE = {4: -1.0, 5: -2.0}  # the same, for a query of so many terms or more, some of which may be misheard or idle
MOST_PLAUSIBLE, MOST_SOUND_ALIKES = 3, 10  # stories shown when none is convincing
TAIL = 0.4  # once a long query has a convincing story, the least share of its score that another needs
UNREAD = -6.0  # the reranker's log odds, for a story that it did not read
OTHER_LANGUAGE_COVERAGE, TRANSLATED_MEANING = 0.6, 0.3


def admitted(candidates: list[Candidate], plan: Plan) -> list[Candidate]:
    """In their order. It marks those that are convincing."""
    wanted = {number for number, each in enumerate(plan.terms) if each.wanted}
    unread = min([UNREAD, *(each.relevance for each in candidates if each.relevance is not None)])
    odds = {each.key: _odds(each, plan, unread) for each in candidates}
    for each in candidates:
        each.convincing = each.spelt() >= wanted or odds[each.key] >= CONVINCING
    best = max((each.score for each in candidates if each.convincing), default=None)
    least = PLAUSIBLE.get(min(len(plan.terms), max(PLAUSIBLE)), CONVINCING)
    shown = {each.key for each in candidates if each.convincing}
    shown.update([each.key for each in candidates if odds[each.key] >= least][:MOST_PLAUSIBLE])
    if best is not None and not plan.short:
        shown.update(each.key for each in candidates if each.score >= TAIL * best and each.found())
    shown.update(
        [each.key for each in candidates if each.key not in shown and each.found() >= wanted][:MOST_SOUND_ALIKES]
    )
    return [each for each in candidates if each.key in shown]


def answer_features(candidate: Candidate, plan: Plan, unread: float = UNREAD) -> dict[str, float]:
    return {
        "bias": 1,
        "score": candidate.score,
        "relevance": unread if candidate.relevance is None else candidate.relevance,
        "meaning": candidate.features["meaning"],
        "terms": log(len(plan.terms)),
    }


def _odds(candidate: Candidate, plan: Plan, unread: float) -> float:
    if candidate.entry.language == "en":
        return weighed("answer", answer_features(candidate, plan, unread))
    # The models know only English, and to them any two texts in another language are alike.
    translated = any(aside.kind == "translation" for aside in candidate.entry.asides) and plan.text.isascii()
    enough = candidate.features["coverage"] >= OTHER_LANGUAGE_COVERAGE - (0 if plan.short else 0.2)
    return CONVINCING if enough or (translated and candidate.features["meaning"] >= TRANSLATED_MEANING) else -99.0
