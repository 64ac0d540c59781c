"""Runs the engines that the search benchmarks compare: ours, with no database, and plain BM25."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import log
from pathlib import Path
from statistics import fmean

from analysis.stories.paragraphs import paragraphs
from analysis.text import embeddings
from analysis.text.sentences import transcript_of
from analysis.text.tokenisation import content_terms
from analysis.timeline import Evidence, Span, Transcript, starting_in
from benchmarks.search_data import RetrievalCollection
from search import engine
from search.index.records import Record, SideField, paragraph_of
from search.index.snapshot import Snapshot
from search.index.store import Embed, Index
from search.results import ALL_RETRIEVERS, Filters, SearchRequest

Ranked = dict[str, list[str]]
Scores = dict[str, dict[str, float]]


def record_of(key: int, transcript: Transcript, timed: bool = False, group: str = "") -> Record:
    """Makes a story's record, cut into paragraphs as the archive would cut it."""
    story = Evidence(transcript, Span(0, transcript.words[-1].end if transcript.words else 0), timed)
    cut = [paragraph_of(starting_in(transcript.words, *span)) for span in paragraphs(story)]
    others = [SideField("alternative", word.text, word.start, word.end) for word in transcript.alternatives]
    return Record(key, cut, story.span, timed, labels={"programme": [group]}, side_fields=others)


def build_index(folder: Path, records: Iterable[Record], embed: Embed = embeddings.embed) -> Snapshot:
    """Builds an index of the records. One that is already in the folder is used as it is."""
    if not folder.exists():
        unfinished = folder.with_name(f"{folder.name}-unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        with Index(unfinished).writing() as writer:
            writer.replace([], list(records), embed)
        unfinished.rename(folder)
    return Index(folder).snapshot()


def index_collection(collection: RetrievalCollection, work: Path) -> Snapshot:
    """Indexes the collection. A story's key is its place there."""
    texts = enumerate(collection.texts.items())
    records = (
        record_of(key, transcript_of(text), group=collection.groups.get(name, "")) for key, (name, text) in texts
    )
    return build_index(work / collection.name, records)


def filters_of(collection: RetrievalCollection, topic: str) -> Filters:
    return Filters({"programme": [collection.groups[topic]]} if collection.groups else {})


def newsreel(
    collection: RetrievalCollection, snapshot: Snapshot, retrievers: frozenset[str] = ALL_RETRIEVERS, limit: int = 1000
) -> Ranked:
    names = list(collection.texts)
    requests = {
        topic: SearchRequest(query, filters_of(collection, topic), limit=limit, retrievers=retrievers, within=True)
        for topic, query in collection.topics.items()
    }
    return {topic: [names[key] for key in engine.run(snapshot, request)] for topic, request in requests.items()}


def bm25(collection: RetrievalCollection) -> Ranked:
    return by_score(bm25_scores(collection))


def by_score(scores: Scores) -> Ranked:
    return {topic: sorted(own, key=lambda name: -own[name])[:1000] for topic, own in scores.items()}


def bm25_scores(
    collection: RetrievalCollection, terms: Callable[[str], Sequence[str]] = content_terms, b: float = 0.75
) -> Scores:
    """Scores by Robertson's formula with k1 = 1.2, by default on stems without stop words."""
    counts = {name: Counter(terms(text)) for name, text in collection.texts.items()}
    average = fmean(each.total() for each in counts.values())
    postings: dict[str, dict[str, float]] = defaultdict(dict)
    for name, each in counts.items():
        norm = 1.2 * (1 - b + b * each.total() / average)
        for term, count in each.items():
            postings[term][name] = count / (count + norm)
    scores: Scores = {topic: defaultdict(float) for topic in collection.topics}
    for topic, query in collection.topics.items():
        for term in terms(query):
            weight = log(1 + (len(counts) - len(postings[term]) + 0.5) / (len(postings[term]) + 0.5))
            for name, share in postings[term].items():
                if collection.groups.get(name) == collection.groups.get(topic):
                    scores[topic][name] += weight * share
    return scores


def first_ranks(ranked: Ranked, collection: RetrievalCollection) -> list[int]:
    """Returns for each topic the rank of its first relevant story, or a million."""
    return [
        next((rank for rank, name in enumerate(names, 1) if name in collection.qrels[topic]), 10**6)
        for topic, names in ranked.items()
    ]


def mrr_at_ten(ranked: Ranked, collection: RetrievalCollection) -> float:
    return fmean(1 / rank if rank <= 10 else 0 for rank in first_ranks(ranked, collection))
