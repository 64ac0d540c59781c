"""Searches for names that the recogniser never spelt right, one a query: `python -m benchmarks.names DATA_FOLDER`."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from analysis.text.tokenisation import fold
from analysis.timeline import join_words
from benchmarks.search_data import RetrievalCollection, arguments, bbc_stories, misheard_names, sample
from benchmarks.search_systems import Ranked, bm25, build_index, first_ranks, index_collection, newsreel, record_of
from benchmarks.spoken_stories import SPOKEN_STORIES, opening, recognised
from search.evaluation import table


def success_rates(ranked: Ranked, names: RetrievalCollection) -> dict[str, float]:
    ranks = first_ranks(ranked, names)
    return {heading: fmean(rank <= depth for rank in ranks) for heading, depth in (("first", 1), ("top ten", 10))}


def by_sphinx(names: RetrievalCollection, work: Path) -> None:
    snapshot = index_collection(names, work)
    small = replace(names, topics={name: name.lower() for name in names.topics})
    scores = {
        "BM25": success_rates(bm25(names), names),
        "Newsreel": success_rates(newsreel(names, snapshot, limit=10), names),
        "Newsreel, typed without the capital": success_rates(newsreel(small, snapshot, limit=10), names),
    }
    print(table(scores, f"{len(names.topics)} names, Spoken-SQuAD at WER 23"), end="\n\n", flush=True)


def by_whisper(data: Path, work: Path) -> None:
    stories = bbc_stories(data)[:SPOKEN_STORIES]
    heard = [recognised(story, number, work) for number, story in enumerate(stories)]
    texts = {story["id"]: join_words(transcript.words) for story, transcript in zip(stories, heard, strict=True)}
    known = set(re.findall(r"\b[a-z]+\b", " ".join([*map(fold, texts.values()), *(row["body"] for row in stories)])))
    qrels: dict[str, dict[str, int]] = {}
    for story in stories:
        for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]{4,}\b", opening(story)):
            if name.lower() not in known:
                qrels.setdefault(name, {})[story["id"]] = 1
    names = RetrievalCollection("spoken", texts, {name: name for name in qrels}, qrels)
    scores = {"BM25": success_rates(bm25(names), names)}
    bare = [replace(transcript, alternatives=[]) for transcript in heard]
    for system, transcripts in (("Newsreel without runner-up words", bare), ("Newsreel", heard)):
        records = (record_of(key, transcript, timed=True) for key, transcript in enumerate(transcripts))
        scores[system] = success_rates(
            newsreel(names, build_index(work / f"spoken, {system}", records), limit=10), names
        )
    print(table(scores, f"{len(qrels)} names, Piper speech through Whisper tiny"))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    parser.add_argument("--names", type=int, default=400)
    options = parser.parse_args()
    names = misheard_names(options.data, options.split)
    by_sphinx(replace(names, topics=dict(sample(list(names.topics.items()), options.names))), options.work)
    by_whisper(options.data, options.work)


if __name__ == "__main__":
    main()
