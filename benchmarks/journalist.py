"""Scores half-remembered quotes, misspelt names and questions: `python -m benchmarks.journalist DATA_FOLDER`.

Each line of journalist.tsv is a kind, a query, and the places that answer it: the start of a file's name and two times.
Every other line is for tuning. The archive is ingested once, which takes about a quarter of an hour, and kept.
"""

import json
import os
import time
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from benchmarks.search_data import arguments, rows
from newsreel.archive import open_archive
from search.evaluation import table
from search.results import SearchRequest, SearchResult, SearchResults
from studio.processes import start

MAX_EARLY_SECONDS = 10  # before the words, at which a link still counts as right


class Topic(NamedTuple):
    query: str
    places: list[tuple[str, float, float]]


def topics(split: str) -> list[Topic]:
    lines = Path(__file__).with_suffix(".tsv").read_text().splitlines()[split == "report" :: 2]
    return [
        Topic(query, [(name, float(start), float(end)) for name, start, end in map(str.split, places)])
        for _, query, *places in (line.split("\t") for line in lines)
    ]


def ingest(data: Path, home: Path) -> None:
    home.mkdir(parents=True, exist_ok=True)
    stories = [
        {"id": row["id"], "title": row["headline"], "text": row["body"]} for row in rows(data / "text/bbc/docs.jsonl")
    ]
    (home / "bbc.jsonl").write_text("\n".join(map(json.dumps, stories)))
    assert start(home, "ingest", data / "news", data / "captions/newscasts", home / "bbc.jsonl").wait() == 0
    (home / "whole").touch()


def places_in(story: Any, topic: Topic) -> list[tuple[float, float]]:
    return [
        (start, end)
        for name, start, end in topic.places
        if story.recording.name.startswith(name) and story.start <= (start + end) / 2 < story.end
    ]


def answered(pages: list[tuple[Topic, SearchResults]]) -> dict[str, float]:
    ranks, seconds = [], []
    for topic, page in pages:
        listed: list[SearchResult] = page.results or page.near
        right = [each for each in listed if any(places_in(story, topic) for story in (each.story, *each.repeats))]
        ranks.append(listed.index(right[0]) + 1 if right else None)
        if right and (places := places_in(right[0].story, topic)):
            seconds.append(any(start - MAX_EARLY_SECONDS <= right[0].at <= end for start, end in places))
    return {
        "first": fmean(rank == 1 for rank in ranks),
        "top ten": fmean(rank is not None for rank in ranks),
        "right second, when found": fmean(seconds),
        "stories listed, median": median(page.total for _, page in pages),
    }


def absent(pages: list[SearchResults]) -> dict[str, float]:
    return {
        "nothing": fmean(not page.total for page in pages),
        "only weak matches, so labelled": fmean(page.weak for page in pages),
        "stories listed, mean": fmean(page.total for page in pages),
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    options = parser.parse_args()
    if not ((home := options.work / "journalist") / "whole").exists():
        ingest(options.data, home)
    os.environ["NEWSREEL_HOME"] = str(home)
    open_archive()
    from search import service

    service.warm_up()
    started = time.process_time()
    pages = [(topic, service.search(SearchRequest(topic.query))) for topic in topics(options.split)]
    print(f"Processor time for a query: {1000 * (time.process_time() - started) / len(pages):.0f} ms\n")
    present, lacking = [each for each in pages if each[0].places], [page for topic, page in pages if not topic.places]
    print(table({"Newsreel": answered(present)}, f"{len(present)} queries"), end="\n\n")
    print(table({"Newsreel": absent(lacking)}, f"{len(lacking)} queries for what is absent"))


if __name__ == "__main__":
    main()
