"""Compares the ranking with BM25 on Spoken-SQuAD, TIME and AMI: `python -m benchmarks.retrieval DATA_FOLDER`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from scipy.stats import ttest_rel

from benchmarks.search_data import (
    CONDITIONS,
    RetrievalCollection,
    Split,
    ami,
    arguments,
    mixed_squad,
    squad,
    time_magazine,
)
from benchmarks.search_systems import Ranked, bm25, index_collection, mrr_at_ten, newsreel
from search.evaluation import SYSTEMS, mean_measures, measures, table


def spoken_squad(data: Path, work: Path, split: Split, questions: int, parts: int) -> None:
    collections = {condition: squad(data, condition, split, questions) for condition in CONDITIONS}
    plain = {condition: mrr_at_ten(bm25(each), each) for condition, each in collections.items()}
    ranked = {
        condition: newsreel(each, index_collection(each, work), limit=10) for condition, each in collections.items()
    }
    ours = {condition: mrr_at_ten(ranked[condition], each) for condition, each in collections.items()}
    scores = {
        "BM25": plain,
        "Newsreel": ours,
        "as a share of BM25 on clean text": {condition: ours[condition] / plain["clean"] for condition in CONDITIONS},
        "as a share of itself on clean text": {condition: ours[condition] / ours["clean"] for condition in CONDITIONS},
    }
    print(table(scores, f"MRR@10, {len(ranked['clean'])} questions"), end="\n\n", flush=True)
    if parts:
        scores = {name: {} for name in SYSTEMS}
        for condition, whole in collections.items():
            few = replace(whole, topics=dict(list(whole.topics.items())[:parts]))
            for name, retrievers in list(SYSTEMS.items())[:-1]:
                scores[name][condition] = mrr_at_ten(newsreel(few, index_collection(few, work), retrievers, 10), few)
            scores[list(SYSTEMS)[-1]][condition] = mrr_at_ten({t: ranked[condition][t] for t in few.topics}, few)
        print(table(scores, f"MRR@10, {parts} questions"), end="\n\n", flush=True)


def mixed(data: Path, work: Path, split: Split, questions: int) -> None:
    """Measures whether recognised stories sink beneath clean ones.

    It leaves out reranking, which is blind to how a text was made.
    """
    both, recognised = mixed_squad(data, split, questions)
    asked = {"recognised answers": recognised, "clean answers": set(both.topics) - recognised}
    unmixed = [squad(data, condition, split, questions) for condition in ("wer44", "clean")]

    def halves(*runs: Ranked) -> dict[str, float]:
        return {name: mrr_at_ten({t: run[t] for t in asked[name]}, both) for name, run in zip(asked, runs, strict=True)}

    def ours(collection: RetrievalCollection, among: Iterable[str]) -> Ranked:
        part = replace(collection, topics={topic: both.topics[topic] for topic in among})
        return newsreel(part, index_collection(collection, work), SYSTEMS["fused"], 10)

    scores = {
        "BM25, each among its own kind": halves(*map(bm25, unmixed)),
        "BM25, mixed": halves(*[bm25(both)] * 2),
        "Newsreel, each among its own kind": halves(*map(ours, unmixed, asked.values())),
    }
    with patch("search.ranking.scoring.WER_COMPENSATION", 0):
        scores["Newsreel, mixed, uncorrected"] = halves(*[ours(both, both.topics)] * 2)
    scores["Newsreel, mixed"] = halves(*[ours(both, both.topics)] * 2)
    print(table(scores, f"MRR@10, {questions} questions"), end="\n\n", flush=True)


def topics(collection: RetrievalCollection, work: Path) -> None:
    def precisions(ranked: Ranked) -> list[float]:
        return [measures(names, collection.qrels[topic])["MAP"] for topic, names in ranked.items()]

    runs = {"BM25": bm25(collection), "Newsreel": newsreel(collection, index_collection(collection, work))}
    scores = {system: mean_measures(run, collection.qrels) for system, run in runs.items()}
    print(table(scores, f"{collection.name}, {len(collection.topics)} topics"))
    print(f"\nPaired t-test on average precision: p = {ttest_rel(*map(precisions, runs.values())).pvalue:.3f}\n")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--parts", type=int, default=100, help="questions for each retriever alone")
    options = parser.parse_args()
    topics(time_magazine(options.data), options.work)
    topics(ami(options.data, options.split), options.work)
    mixed(options.data, options.work, options.split, options.questions * 3 // 4)
    spoken_squad(options.data, options.work, options.split, options.questions, options.parts)


if __name__ == "__main__":
    main()
