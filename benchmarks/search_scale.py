"""Times search in large archives: `python -m benchmarks.search_scale DATA_FOLDER`.

The indexes are built once and kept. Run it with --build first, so that the timed run has nothing else in memory.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from whoosh import analysis, fields, index, query

from analysis.text import embeddings
from analysis.text.sentences import transcript_of
from benchmarks.search_data import arguments, bbc_stories, misheard_names, sample, squad
from benchmarks.search_systems import record_of
from benchmarks.synthetic_archive import STORIES_AN_HOUR, stories, synthetic_index
from search import engine
from search.index.schema import NGRAM_PHONEMES
from search.index.snapshot import Snapshot
from search.index.store import Index
from search.query.parser import parse
from search.query.plan import plan_query
from search.ranking.retrieval import RETRIEVAL_DEPTH, phoneme_ngrams, retrieve
from search.results import ALL_RETRIEVERS, SearchRequest


def mixed_queries(data: Path, count: int) -> list[str]:
    """Returns two fifths headlines, and a fifth each of questions, rare names, and phrases or Boolean queries."""
    news = bbc_stories(data)[: count * 3 // 5]
    pairs = [story["headline"].replace('"', "").split()[:2] for story in news[count * 2 // 5 :]]
    return [
        *(story["headline"] for story in news[: count * 2 // 5]),
        *squad(data, "clean", "report", count // 5).topics.values(),
        *sample(list(misheard_names(data, "report").topics), count // 5),
        *(f'"{" ".join(pair)}"' if number % 2 else " AND ".join(pair) for number, pair in enumerate(pairs)),
    ]


def milliseconds(action: Callable[[str], object], queries: Sequence[str]) -> list[float]:
    """Returns the median and the 95th percentile of the action's time, after a warm-up on other queries."""
    for text in ("storm warning for the coast", "Zelenskyy"):
        action(text)
    times = []
    for text in queries:
        start = time.perf_counter()
        action(text)
        times.append(1000 * (time.perf_counter() - start))
    return np.percentile(times, [50, 95]).tolist()


def retrieval(snapshot: Snapshot, text: str, retrievers: frozenset[str] = ALL_RETRIEVERS) -> None:
    plan = plan_query(parse(text), snapshot)
    retrieve(
        snapshot, plan, plan.required, retrievers, embeddings.embed([plan.text])[0] if "meaning" in retrievers else None
    )


def page(snapshot: Snapshot, text: str) -> None:
    engine.search(snapshot, SearchRequest(text))


def correction(of: Index, text: str) -> None:
    """Gives a story new words, and checks that the index has them."""
    record = replace(record_of(0, transcript_of(f"{text} " * 12)), version=text)
    with of.writing() as writer:
        writer.replace([0], [record])
    assert of.snapshot().entries([0])[0].text.startswith(text)


def vector_recall(snapshot: Snapshot, queries: Sequence[str]) -> float:
    table, vectors = snapshot.embeddings, embeddings.embed(queries)
    exact = np.hstack([vectors @ table.vectors(slice(at, at + 20_000)).T for at in range(0, table.size, 20_000)])
    best = (set(np.argpartition(-row, 100)[:100].tolist()) for row in exact)
    found = ({row for _, row, _ in table.nearest(vector, 100)} for vector in vectors)
    return float(np.mean([len(one & other) / 100 for one, other in zip(best, found, strict=True)]))


def whoosh_index(data: Path, hours: int, work: Path) -> index.FileIndex:
    """Indexes the same stories with the two fields that retrieval reads: stems with positions, and phoneme n-grams."""
    folder = work / f"whoosh-{hours}-hours"
    if not (folder / "whole").exists():
        folder.mkdir(exist_ok=True)
        grams = fields.TEXT(analysis.NgramTokenizer(NGRAM_PHONEMES, NGRAM_PHONEMES), phrase=False)
        schema = fields.Schema(stems=fields.TEXT(analysis.SpaceSeparatedTokenizer()), grams=grams)
        with index.create_in(folder, schema).writer(limitmb=1024) as writer:
            for story in stories(data, hours * STORIES_AN_HOUR):
                sounds = "".join(paragraph.phonemes for paragraph in story.paragraphs).replace(" ", "")
                writer.add_document(stems="".join(paragraph.stems for paragraph in story.paragraphs), grams=sounds)
        (folder / "whole").touch()
    return index.open_dir(folder)


def against_whoosh(theirs: index.FileIndex, ours: Snapshot, queries: Sequence[str]) -> None:
    plans = {text: plan_query(parse(text), ours) for text in (*queries, "storm warning for the coast", "Zelenskyy")}
    with theirs.searcher() as searcher:

        def search(text: str) -> None:
            stems = [word for term in plans[text].terms for word in term.variants[0].words]
            for field, terms in (("stems", stems), ("grams", phoneme_ngrams(plans[text], ["en"]))):
                searcher.search(query.Or([query.Term(field, term) for term in terms]), limit=RETRIEVAL_DEPTH)

        times = {"Whoosh, words and phonemes": milliseconds(search, queries)}
    lexical = partial(retrieval, ours, retrievers=frozenset({"words", "sounds"}))
    times["Newsreel, words and phonemes"] = milliseconds(lexical, queries)
    times["Newsreel, with meaning too"] = milliseconds(partial(retrieval, ours), queries)
    print(f"| retrieval in {ours.size:,} stories | median, ms | p95, ms | times as fast |\n|---|---|---|---|")
    for name, (median, slow) in times.items():
        print(f"| {name} | {median:.1f} | {slow:.1f} | {next(iter(times.values()))[0] / median:.0f} |")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[1000, 10_000], help="Whoosh gets the first")
    parser.add_argument("--queries", type=int, default=150)
    parser.add_argument("--build", action="store_true", help="build the indexes and stop")
    options = parser.parse_args()
    indexes = {hours: synthetic_index(options.data, hours, options.work) for hours in options.hours}
    theirs = whoosh_index(options.data, options.hours[0], options.work)
    if options.build:
        return
    queries = mixed_queries(options.data, options.queries)
    headlines = queries[: options.queries * 2 // 5]
    against_whoosh(theirs, indexes[options.hours[0]].snapshot(), headlines)
    print("\n| hours | paragraphs | disk, GB | retrieval, ms | page, ms | correction, ms | memory, GB | top 100 kept |")
    print("|---" * 8 + "|")
    for hours, each in indexes.items():
        snapshot = each.snapshot()
        times = [milliseconds(partial(action, snapshot), queries) for action in (retrieval, page)]
        memory = psutil.Process().memory_info().rss / 1e9
        times.append(milliseconds(partial(correction, each), headlines[:10]))
        disk = sum(file.stat().st_size for file in each.folder.iterdir()) / 1e9
        spans = " | ".join(f"{median:.0f} / {slow:.0f}" for median, slow in times)
        recall = vector_recall(snapshot, headlines[:40])
        print(f"| {hours:,} | {hours * 100:,} | {disk:.2f} | {spans} | {memory:.2f} | {recall:.1%} |", flush=True)


if __name__ == "__main__":
    main()
