"""Measures queries in other words than the story's: `python -m benchmarks.paraphrases DATA_FOLDER`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.search_data import RetrievalCollection, arguments, paraphrases, swapped
from benchmarks.search_systems import index_collection, newsreel
from search.evaluation import table

SIZES = (7, 35)  # stories


def listings(collections: list[RetrievalCollection], work: Path) -> Iterator[tuple[str, list[str]]]:
    for each in collections:
        yield from newsreel(each, index_collection(each, work)).items()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    options = parser.parse_args()
    scores = {}
    for size in SIZES:
        collections = paraphrases(options.data, options.split, size)
        present, absent = (list(listings(each, options.work)) for each in (collections, swapped(collections)))
        scores[f"{size} stories"] = {
            "listed": fmean(story in listed for story, listed in present),
            "first": fmean(listed[:1] == [story] for story, listed in present),
            "stories listed": fmean(len(listed) for _, listed in present),
            "nothing, without its story": fmean(not listed for _, listed in absent),
        }
    print(table(scores, "archive"))


if __name__ == "__main__":
    main()
