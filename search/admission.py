"""Decides which candidates are shown, so that a query for something absent finds nothing."""

from math import log

from analysis.text.questions import is_question
from search.candidates import Candidate
from search.plan import Plan
from search.weights import weighed

# Chosen with benchmarks.retrieval and benchmarks.absent_queries.
CONVINCING = 0.0  # log odds that a story answers the query
# Some words of a long query are idle or misheard. For so many terms or more: the log odds that one story must
# reach for any to be shown, and the share of the best score that the others then need.
BY_LENGTH = {2: (-2.0, 0.4), 3: (-2.0, 0.4), 4: (-2.0, 0.3), 5: (-2.0, 0.2), 6: (-2.5, 0.1)}
FOR_LACKING = 1.0  # more, when no story has one of only a few terms
FOR_DOUBT = 10.0  # times the share of a story's words that were misheard, which the reranker holds against it
MOST_SOUND_ALIKES = 10
RELATED_MEANING = 0.15
UNREAD = -6.0  # the reranker's log odds, for a story that it did not read
OTHER_LANGUAGE_COVERAGE, TRANSLATED_MEANING = 0.6, 0.3


def admitted(candidates: list[Candidate], plan: Plan) -> list[Candidate]:
    """In their order. It marks those that are convincing."""
    wanted = {number for number, each in enumerate(plan.terms) if each.wanted}
    unread = min([UNREAD, *(each.relevance for each in candidates if each.relevance is not None)])
    odds = {each.key: _odds(each, plan, unread) for each in candidates}
    for each in candidates:
        each.convincing = each.spelt() >= wanted or odds[each.key] >= CONVINCING
    shown = {each.key for each in candidates if each.convincing}
    lacking = not all(each.stories for each in plan.terms) and not is_question(plan.text)
    # In a short query that is no question every word is meant, so
    # the others are no substitute for one that the archive lacks.
    if len(wanted) > 1 and not (plan.short and lacking):
        plausible, tail = BY_LENGTH[min(len(wanted), max(BY_LENGTH))]
        plausible += FOR_LACKING * (lacking and len(wanted) < 5)
        if shown or any(odds[each.key] + FOR_DOUBT * each.entry.doubt >= plausible for each in candidates):
            least = tail * max(each.score for each in candidates)
            related = (each for each in candidates if each.found() or _close_in_meaning(each))
            shown.update(each.key for each in related if each.score >= least)
    alike = [each.key for each in candidates if each.key not in shown and each.found() >= wanted]
    return [each for each in candidates if each.key in shown or each.key in alike[:MOST_SOUND_ALIKES]]


def _close_in_meaning(candidate: Candidate) -> bool:
    return candidate.entry.language == "en" and candidate.features["meaning"] >= RELATED_MEANING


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
