"""Cuts off the ranking, so that a query for something absent finds nothing."""

from math import inf, log

from analysis.text.questions import is_question
from search.query.plan import Plan
from search.ranking.candidates import Candidate
from search.ranking.nearness import shown_share
from search.ranking.retrieval import DEPTH
from search.ranking.soundalikes import MOST_SOUND_ALIKES
from search.ranking.weights import weighed

# Chosen with benchmarks.retrieval, absent_queries, informedia and journalist.
CONVINCING = 0.0  # that a story answers the query
PLAUSIBLE = -2.5  # that the best of many candidates needs for any close match to be shown
FOR_DOUBT = 7.0  # times a story's estimated word error rate, towards being plausible
# A close match has this share of the best score. It falls with the number of terms, since some in a long query are
# idle or misheard.
CLOSE_BY_TERMS = {2: 0.4, 3: 0.4, 4: 0.3, 5: 0.2}
CLOSE_AMONG_MANY = 0.6  # of the best score, where there is no shortage of candidates
AMPLE_SCORE = 0.8  # a best story that scores more makes the others no worse
RELATED_MEANING = 0.15  # above that of unrelated texts, for a story with none of the terms
FEWEST_RIVALS = 20  # the fewest that the model was fitted on
UNREAD = -6.0  # stands for the reranker's output, for a story that it did not read
OTHER_LANGUAGE_COVERAGE = 0.6  # the share of the query's IDF that a story not in English needs
TRANSLATED_MEANING = 0.3  # above that of unrelated texts, for a story's translation


def admitted(candidates: list[Candidate], plan: Plan) -> list[Candidate]:
    """Returns the candidates to show, in their order, and marks the confident ones.

    They are the confident matches, the close ones, and a few that match only phonetically.
    """
    unread = min([UNREAD, *(each.relevance for each in candidates if each.relevance is not None)])
    # What a story is about is no sign that a given person said it.
    candidates = [each for each in candidates if each.exact or each.spots or not plan.speakers]
    odds = [_odds(each, plan, len(candidates), unread) for each in candidates]
    for each, its_odds in zip(candidates, odds, strict=True):
        # The sound of a single word has nothing to bear it out.
        judged = len(plan.wanted) > 1 or (bool(plan.wanted) and not each.found())
        each.convincing = each.exact or (judged and its_odds >= CONVINCING)
    shown = {each for each in candidates if each.convincing}
    excused = (its_odds + FOR_DOUBT * each.entry.doubt for each, its_odds in zip(candidates, odds, strict=True))
    shown.update(_close(candidates, plan, inf if shown else max(excused, default=-inf)))
    alike = [each for each in candidates if each not in shown and each.found().issuperset(plan.wanted)]
    shown.update(alike[:MOST_SOUND_ALIKES])
    return [each for each in candidates if each in shown]


def _close(candidates: list[Candidate], plan: Plan, best_odds: float) -> list[Candidate]:
    terms, crowding = len(plan.wanted), min(len(candidates) / DEPTH, 1)
    lacking = not all(each.stories for each in plan.terms) and not is_question(plan.text)
    # In a short query that is no question every word is meant: the others are no substitute for one that is absent.
    if terms < 2 or (plan.short and lacking) or best_odds < PLAUSIBLE * crowding:
        return []
    # A query that one sentence holds is a quote or a fact. Any other that has an answer is a topic, and may have many.
    pointed = candidates[0].features["sentence"] ** 2 if candidates[0].convincing else 1
    share = max(CLOSE_BY_TERMS.get(terms, 0.1), CLOSE_AMONG_MANY * crowding * pointed)
    least = share * min(max(each.score for each in candidates), AMPLE_SCORE)
    return [each for each in candidates if each.score >= least and (each.found() or _close_in_meaning(each))]


def _close_in_meaning(candidate: Candidate) -> bool:
    return candidate.entry.language == "en" and candidate.features["meaning"] >= RELATED_MEANING


def answer_features(candidate: Candidate, plan: Plan, rivals: int, unread: float = UNREAD) -> dict[str, float]:
    """Returns the features of the model that says whether a story answers the query.

    The number of candidates is one, because the best of few is less likely to look like an answer by chance.
    """
    return {
        "bias": 1,
        "score": candidate.score,
        "relevance": unread if candidate.relevance is None else candidate.relevance,
        "meaning": candidate.features["meaning"],
        "terms": log(len(plan.terms)),
        "candidates": log(min(max(rivals, FEWEST_RIVALS), DEPTH)),
        "estimated_wer": candidate.entry.doubt,
    }


def _odds(candidate: Candidate, plan: Plan, rivals: int, unread: float) -> float:
    if candidate.entry.language == "en":
        return weighed("answer", answer_features(candidate, plan, rivals, unread))
    # The models know only English, and to them any two texts in another language are alike.
    translated = any(aside.kind == "translation" for aside in candidate.entry.asides) and plan.text.isascii()
    enough = shown_share(candidate, plan) >= OTHER_LANGUAGE_COVERAGE - (0 if plan.short else 0.2)
    return CONVINCING if enough or (translated and candidate.features["meaning"] >= TRANSLATED_MEANING) else -inf
