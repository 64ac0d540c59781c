"""Cuts off the ranking, so that a query for something absent finds nothing."""

from math import inf, log

from analysis.text.questions import is_question
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate
from search.ranking.phonetic_search import MAX_PHONETIC_ONLY_STORIES
from search.ranking.proximity import visible_coverage
from search.ranking.retrieval import RETRIEVAL_DEPTH
from search.ranking.weights import linear_score

# Chosen with benchmarks.retrieval, absent_queries, informedia and journalist.
CONFIDENT_LOG_ODDS = 0.0  # that a story answers the query
PLAUSIBLE_LOG_ODDS = -2.5  # that the best of many candidates needs for any close match to be shown
LOG_ODDS_PER_WER = 7.0  # times a story's estimated word error rate, towards being plausible
# A close match has this share of the best score. It falls with the number of terms, since some in a long query are
# idle or misheard.
CLOSE_SHARE_BY_TERMS = {2: 0.4, 3: 0.4, 4: 0.3, 5: 0.2}
CLOSE_SHARE_AMONG_MANY = 0.6  # of the best score, where there is no shortage of candidates
BEST_SCORE_CAP = 0.8  # a best story that scores more makes the others no worse
MIN_RELATED_COSINE = 0.15  # above that of unrelated texts, for a story with none of the terms
MIN_CANDIDATE_COUNT = 20  # the fewest that the model was fitted on
UNRERANKED_LOG_ODDS = -6.0  # stands for the reranker's output, for a story that it did not read
MIN_FOREIGN_COVERAGE = 0.6  # the share of the query's IDF that a story not in English needs
MIN_TRANSLATED_COSINE = 0.3  # above that of unrelated texts, for a story's translation


def apply_cutoff(candidates: list[Candidate], plan: QueryPlan) -> list[Candidate]:
    """Returns the candidates to show, in their order, and marks the confident ones.

    They are the confident matches, the close ones, and a few that match only phonetically.
    """
    relevances = [each.relevance for each in candidates if each.relevance is not None]
    default_relevance = min([UNRERANKED_LOG_ODDS, *relevances])
    # What a story is about is no sign that a given person said it.
    candidates = [each for each in candidates if each.exact or each.matches or not plan.speakers]
    odds = [_answer_log_odds(each, plan, len(candidates), default_relevance) for each in candidates]
    for each, its_odds in zip(candidates, odds, strict=True):
        # The sound of a single word has nothing to bear it out.
        judged = len(plan.optional) > 1 or (bool(plan.optional) and not each.found_terms())
        each.confident = each.exact or (judged and its_odds >= CONFIDENT_LOG_ODDS)
    shown = {each for each in candidates if each.confident}
    wer_adjusted = (
        its_odds + LOG_ODDS_PER_WER * each.entry.estimated_wer for each, its_odds in zip(candidates, odds, strict=True)
    )
    shown.update(_close_matches(candidates, plan, inf if shown else max(wer_adjusted, default=-inf)))
    alike = [each for each in candidates if each not in shown and each.found_terms().issuperset(plan.optional)]
    shown.update(alike[:MAX_PHONETIC_ONLY_STORIES])
    return [each for each in candidates if each in shown]


def _close_matches(candidates: list[Candidate], plan: QueryPlan, best_odds: float) -> list[Candidate]:
    terms, crowding = len(plan.optional), min(len(candidates) / RETRIEVAL_DEPTH, 1)
    lacking = not all(each.doc_freq for each in plan.terms) and not is_question(plan.text)
    # In a short query that is no question every word is meant: the others are no substitute for one that is absent.
    if terms < 2 or (plan.is_short and lacking) or best_odds < PLAUSIBLE_LOG_ODDS * crowding:
        return []
    # A query that one sentence holds is a quote or a fact. Any other that has an answer is a topic, and may have many.
    specificity = candidates[0].features["sentence"] ** 2 if candidates[0].confident else 1
    share = max(CLOSE_SHARE_BY_TERMS.get(terms, 0.1), CLOSE_SHARE_AMONG_MANY * crowding * specificity)
    min_score = share * min(max(each.score for each in candidates), BEST_SCORE_CAP)
    return [each for each in candidates if each.score >= min_score and (each.found_terms() or _close_in_meaning(each))]


def _close_in_meaning(candidate: Candidate) -> bool:
    return candidate.entry.language == "en" and candidate.features["meaning"] >= MIN_RELATED_COSINE


def answer_features(
    candidate: Candidate, plan: QueryPlan, candidate_count: int, default_relevance: float = UNRERANKED_LOG_ODDS
) -> dict[str, float]:
    """Returns the features of the model that says whether a story answers the query.

    The number of candidates is among them, because the best of few is less likely to look like an answer by chance.
    """
    return {
        "bias": 1,
        "score": candidate.score,
        "relevance": default_relevance if candidate.relevance is None else candidate.relevance,
        "meaning": candidate.features["meaning"],
        "terms": log(len(plan.terms)),
        "candidates": log(min(max(candidate_count, MIN_CANDIDATE_COUNT), RETRIEVAL_DEPTH)),
        "estimated_wer": candidate.entry.estimated_wer,
    }


def _answer_log_odds(candidate: Candidate, plan: QueryPlan, candidate_count: int, default_relevance: float) -> float:
    if candidate.entry.language == "en":
        return linear_score("answer", answer_features(candidate, plan, candidate_count, default_relevance))
    # The models know only English, and to them any two texts in another language are alike.
    translated = (
        any(side_field.kind == "translation" for side_field in candidate.entry.side_fields) and plan.text.isascii()
    )
    enough = visible_coverage(candidate, plan) >= MIN_FOREIGN_COVERAGE - (0 if plan.is_short else 0.2)
    close = translated and candidate.features["meaning"] >= MIN_TRANSLATED_COSINE
    return CONFIDENT_LOG_ODDS if enough or close else -inf
