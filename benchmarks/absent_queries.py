"""Measures what queries for absent things bring back: `python -m benchmarks.absent_queries DATA_FOLDER`.

The queries come from BBC stories of 2004 and 2005, and the archives are of Spoken-SQuAD's paragraphs at WER 23.
"""

import re
from dataclasses import replace
from statistics import fmean

from analysis.text.tokenisation import content_terms
from benchmarks.search_data import arguments, bbc_stories, sample, squad
from benchmarks.search_systems import index_collection
from search import engine
from search.evaluation import table
from search.results import SearchRequest


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--queries", type=int, default=50)
    options = parser.parse_args()
    large = squad(options.data, "wer23", "report", 0)
    small = replace(large, name="squad-small", texts=dict(sample(list(large.texts.items()), 30)))
    known = set(
        content_terms(" ".join([*large.texts.values(), *squad(options.data, "clean", "report", 0).texts.values()]))
    )
    stories = bbc_stories(options.data)[:1500]
    text = " ".join(story["body"] for story in stories)
    ordinary = set(re.findall(r"\b[a-z]{5,}\b", text))
    names = {name for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]{4,}\b", text) if name.lower() not in ordinary}
    kinds = {
        "a word": [word for word in sorted(ordinary) if known.isdisjoint(content_terms(word))],
        "a name": [name for name in sorted(names) if known.isdisjoint(content_terms(name))],
        "a headline": [story["headline"] for story in stories],
    }
    scores = {}
    for archive in (small, large):
        snapshot = index_collection(archive, options.work)
        for kind, queries in kinds.items():
            pages = [
                engine.search(snapshot, SearchRequest(query, suggestions=False))
                for query in sample(queries, options.queries)
            ]
            scores[f"{kind}, in {len(archive.texts):,} stories"] = {
                "nothing": fmean(not page.total for page in pages),
                "only weak matches, so labelled": fmean(page.weak for page in pages),
                "matches": fmean(bool(page.total) and not page.weak for page in pages),
                "results on the first page": fmean(len(page.results) for page in pages),
            }
    print(table(scores, "query"))


if __name__ == "__main__":
    main()
