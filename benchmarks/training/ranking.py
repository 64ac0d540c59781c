"""Fits the ranking's weights: `python -m benchmarks.training.ranking DATA_FOLDER [--only MODEL]`.

It uses Wikinews and the tuning parts of Spoken-SQuAD, of AMI and of the captions' names, and writes the JSON files of
search/ranking/. Each model is fitted with those before it, and with nothing of its own earlier weights.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from tantivy import Query

from analysis.text.embeddings import embed
from analysis.text.phonetic_match import PhonemeText
from analysis.text.tokenisation import content_terms
from benchmarks.caption_names import caption_names
from benchmarks.search_data import (
    CONDITIONS,
    RetrievalCollection,
    ami,
    arguments,
    long_squad,
    misheard_names,
    mixed_squad,
    paraphrases,
    sample,
    squad,
    squad_paragraphs,
    swapped,
    wikinews,
    wikinews_stories,
)
from benchmarks.search_systems import filters_of, index_collection
from benchmarks.spoken_stories import opening
from benchmarks.training.sources import checked
from search.query.filters import Selection
from search.query.misspellings import Usage, close_names, spelling_features, usage_features
from search.query.parser import parse
from search.query.plan import QueryPlan, plan_query
from search.ranking.candidates import Candidate
from search.ranking.cutoff import answer_features
from search.ranking.phonetic_score import phonetic_features, query_pronunciations
from search.ranking.phonetic_search import MIN_ALIGNMENT_SCORE
from search.ranking.scoring import RERANK_DEPTH, rerank, score_candidates, wer_boost
from search.ranking.weights import NAME_PROBE, NAME_PROBE_FILE, WEIGHTS, WEIGHTS_FILE
from search.results import ALL_RETRIEVERS

Features = Mapping[str, float]
Judged = list[tuple[Features, bool]]

FUSION_FEATURES = ("words", "sounds", "meaning", "story_meaning")
RANK_FEATURES = (*FUSION_FEATURES, "coverage", "sentence", "paragraph", "pairs")
TITLE_WEIGHT = 0.1  # not fitted: the collections' stories have no titles, since their headlines are the queries


def fit_name_probe(data: Path, work: Path) -> None:
    """Fits the probe that tells names, the words that are capitalised inside a sentence and never in lower case."""
    texts = [row["clean"] for row in squad_paragraphs(data) if row["number"] % 2]
    text = " ".join([*texts, *(row["body"] for row in wikinews_stories(data))])
    ordinary = set(re.findall(r"\b[a-z]{3,}\b", text))
    names = {name.lower() for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b", text)} - ordinary
    vectors = embed([*sample(sorted(names), 4000), *sample(sorted(ordinary), 4000)])
    model = LogisticRegression(C=10, max_iter=1000).fit(vectors, np.arange(len(vectors)) < min(len(names), 4000))
    NAME_PROBE[:] = np.append(model.coef_[0], model.intercept_).round(2)
    NAME_PROBE_FILE.write_text(json.dumps(NAME_PROBE.tolist()) + "\n")


def fit_phonetic(data: Path, work: Path) -> None:
    names = misheard_names(data, "tune")
    snapshot, ids = index_collection(names, work), list(names.texts)
    entries = [snapshot.entry(address) for address in snapshot.addresses(Query.all_query())]
    phoneme_text = PhonemeText([entry.phonemes for entry in entries])
    WEIGHTS["phonetic"] = logistic(
        [
            (
                phonetic_features(pronunciation, alignment, entries[alignment.text]),
                ids[entries[alignment.text].key] in names.qrels[name],
            )
            for name in names.topics
            for pronunciation in query_pronunciations(plan_query(parse(name), snapshot), "en")
            for alignment in phoneme_text.matches(pronunciation.phonemes, MIN_ALIGNMENT_SCORE, 60)
        ]
    )


def fit_misspelling(data: Path, work: Path) -> None:
    """Fits the models that tell a misspelling from another name: with the typed name's usage, and without."""
    snapshot, names, _, spellings = caption_names(data, "tune", work)
    pairs = [(name, other, other in spellings.get(name, ())) for name in names for other in close_names(name, snapshot)]
    WEIGHTS["absent_misspelling"] = logistic([(spelling_features(name, other), same) for name, other, same in pairs])
    WEIGHTS["misspelling"] = logistic(
        [
            (spelling_features(name, other) | usage_features(Usage(name, snapshot), Usage(other, snapshot)), same)
            for name, other, same in pairs
        ]
    )


def logistic(examples: Judged) -> dict[str, float]:
    names = list(examples[0][0])
    table = np.array([[features[name] for name in names] for features, _ in examples], float)
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    return dict(zip(names, model.fit(table, [right for _, right in examples]).coef_[0].round(3).tolist(), strict=True))


def listwise(queries: Sequence[Judged], names: Sequence[str]) -> dict[str, float]:
    """Returns the weights, none negative, that make a softmax over each query's candidates pick a relevant one."""
    queries = [query for query in queries if any(right for _, right in query)]
    table = np.zeros((len(queries), max(map(len, queries)), len(names)))
    listed, relevant = np.zeros((2, *table.shape[:2]), bool)
    for row, query in enumerate(queries):
        table[row, : len(query)] = [[features.get(name, 0) for name in names] for features, _ in query]
        listed[row, : len(query)], relevant[row, : len(query)] = True, [right for _, right in query]

    def loss(weights: np.ndarray) -> float:
        scores = table @ weights
        return (
            np.mean(logsumexp(scores, axis=1, b=listed) - logsumexp(scores, axis=1, b=relevant))
            + 1e-4 * weights @ weights
        )

    # Questions barely need BM25, but nothing else says how often a story has a phrase, or a one-word query.
    bounds = [(2.5 if name == "words" else 0, None) for name in names]
    return dict(zip(names, minimize(loss, np.full(len(names), 3.0), bounds=bounds).x.tolist(), strict=True))


def tuning_collections(data: Path, questions: int) -> list[RetrievalCollection]:
    headlines = wikinews(data)
    headlines = replace(headlines, topics=dict(sample(list(headlines.topics.items()), questions)))
    # Each condition gets questions of its own.
    spoken = [squad(data, condition, "tune", 4 * questions) for condition in CONDITIONS]
    spoken = [replace(each, topics=dict(list(each.topics.items())[n::4])) for n, each in enumerate(spoken)]
    uneven = [mixed_squad(data, "tune", questions)[0], long_squad(data, questions)]
    return [*spoken, *uneven, headlines, ami(data, "tune")]


def candidates_of(
    collections: Sequence[RetrievalCollection], work: Path
) -> Iterator[tuple[QueryPlan, list[Candidate], set[int]]]:
    for collection in collections:
        snapshot, keys = index_collection(collection, work), {name: key for key, name in enumerate(collection.texts)}
        for topic, query in collection.topics.items():
            plan = plan_query(tree := parse(query), snapshot)
            if plan.terms and not plan.required:
                scope = Selection(snapshot, tree, filters_of(collection, topic)).queries()
                candidates = score_candidates(snapshot, plan, scope, ALL_RETRIEVERS)
                yield plan, candidates, {keys[name] for name in collection.qrels.get(topic, ())}


def fit_rank(data: Path, work: Path) -> None:
    """Fits the first ranking and the second, on the candidates that equal weights put first."""
    models = {"fusion": FUSION_FEATURES, "rank": RANK_FEATURES}
    for model, names in models.items():
        WEIGHTS[model] = dict.fromkeys(names, 1 / len(names))
    WEIGHTS["rank"]["title"] = TITLE_WEIGHT
    tuning = [*tuning_collections(data, 400), *paraphrases(data, "tune", 35), *paraphrases(data, "tune", 300)]
    queries = [
        [
            ({name: value * wer_boost(each, plan) for name, value in each.features.items()}, each.key in relevant)
            for each in candidates[:25]
        ]
        for plan, candidates, relevant in candidates_of(tuning, work)
    ]
    for model, names in models.items():
        fitted = listwise(queries, names)
        WEIGHTS[model] |= {name: round(weight / sum(fitted.values()), 3) for name, weight in fitted.items()}


def fit_rerank(data: Path, work: Path) -> None:
    """Fits the reranker's weight, and the model that says whether a story answers a query.

    That model compares answers that were found with the best that a collection on other subjects has to offer.
    """
    tuning = tuning_collections(data, 80)
    clean, spoken, _, noisy, *_, news, meetings = tuning
    few = replace(news, name="wikinews-tiny", texts=dict(list(news.texts.items())[:25]))
    # A story's opening lacks many of its headline's words, as it would lack those of a paraphrase.
    stories = wikinews_stories(data)
    for size in (25, 100, 300):
        texts = {story["id"]: opening(story) for story in stories[:size]}
        headlines = {story["id"]: story["headline"] for story in stories[:size][-150:]}
        tuning.append(RetrievalCollection(f"wikinews-{size}-openings", texts, headlines, news.qrels))
    crossed = [(news, spoken, 90), (few, clean, 60), (meetings, news, 45)]
    crossed += [(clean, news, 90), (spoken, news, 90), (noisy, news, 60)]
    # Without these, every query that finds nothing would be long, and every small collection that has nothing clean.
    few_spoken = replace(spoken, name="squad-tiny", texts=dict(sample(list(spoken.texts.items()), 60)[30:]))
    known = set(content_terms(" ".join([*clean.texts.values(), *spoken.texts.values()])))
    words = sorted({word for story in stories for word in re.findall(r"\b[A-Za-z][a-z]{4,}\b", story["headline"])})
    rare = replace(
        news, topics={word: word for word in sample(words, len(words)) if known.isdisjoint(content_terms(word))}
    )
    crossed += [(few_spoken, news, 60), (few_spoken, rare, 45), (spoken, rare, 20)]
    absent = [
        RetrievalCollection(of.name, of.texts, dict(list(by.topics.items())[:count]), {}) for of, by, count in crossed
    ]
    # Questions and headlines share words with their stories, and would teach it that meaning alone is never enough.
    for size in (3, 7, 35):
        tuning += (reworded := paraphrases(data, "tune", size))
        absent += swapped(reworded)
    WEIGHTS["rerank"] = {"relevance": 0}
    queries, contests = [], []
    for plan, candidates, relevant in candidates_of([*tuning, *absent], work):
        rerank(candidates, plan)
        read = [each for each in candidates if each.relevance is not None]
        queries.append([({"score": c.score, "relevance": c.relevance / 50}, c.key in relevant) for c in read])
        if read and (not relevant or any(each.key in relevant for each in candidates[:RERANK_DEPTH])):
            contests.append(([answer_features(each, plan, len(candidates)) for each in read], bool(relevant)))
    fitted = listwise(queries, ["score", "relevance"])
    weight = WEIGHTS["rerank"]["relevance"] = round(fitted["relevance"] / 50 / fitted["score"], 4)
    WEIGHTS["answer"] = logistic(
        [(max(read, key=lambda each: each["score"] + weight * each["relevance"]), found) for read, found in contests]
    )


def main() -> None:
    stages = {"probe": fit_name_probe, "misspelling": fit_misspelling, "phonetic": fit_phonetic}
    stages |= {"rank": fit_rank, "rerank": fit_rerank}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=stages)
    options = parser.parse_args()
    data = checked(options.data, "ranking")
    for name in [options.only] if options.only else stages:
        stages[name](data, options.work)
        WEIGHTS_FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main()
