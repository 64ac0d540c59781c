"""Titles against the editors' headlines of 200 BBC stories.

python -m benchmarks.titles DATA_FOLDER
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from analysis.summaries.describe import describe_all, draft
from benchmarks.search_data import Row
from benchmarks.summary_data import bbc, print_table, rouge, text_story


def compared(name: str, titles: Sequence[str], articles: Sequence[Row]) -> list[object]:
    """Beside the start of each story, cut to the length of its title."""
    leads = [" ".join(row["body"].split()[: len(title.split())]) for row, title in zip(articles, titles, strict=True)]
    ours, lead = (rouge(texts, [row["headline"] for row in articles]).mean(axis=0) for texts in (titles, leads))
    words = sum(len(title.split()) for title in titles) / len(titles)
    return [name, f"{words:.1f}", *ours, *lead, f"{ours[0] / lead[0] - 1:+.0%}"]


def main(data: Path) -> None:
    articles = bbc(data, "report")
    stories = [text_story(row["body"]) for row in articles]
    described = describe_all(stories)
    print_table(
        ["title", "words", "ROUGE-1", "ROUGE-2", "lead's ROUGE-1", "lead's ROUGE-2", "gain in ROUGE-1"],
        [
            compared("final", [one.title for one in described], articles),
            compared("draft (compressed lead)", [draft(story).title for story in stories], articles),
        ],
    )
    print(
        f"{sum(one.title_origin == 'generated' for one in described)} of {len(described)} final titles are generated."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
