"""Measures titles against the editors' headlines of 200 BBC stories.

python -m benchmarks.titles DATA_FOLDER
python -m benchmarks.titles DATA_FOLDER --broadcast   prints titles and summaries of television, which has no references
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis.stories.segment import segment
from analysis.summaries.describe import describe_all, draft
from analysis.summaries.extractive.summary import summary, summary_text
from analysis.timeline import StoryKind, join_words
from benchmarks.programmes import newscasts, tapes
from benchmarks.search_data import Row
from benchmarks.summary_data import bbc, print_table, rouge, text_story

STORIES_A_PROGRAMME = 7


def compared(name: str, titles: Sequence[str], articles: Sequence[Row]) -> list[object]:
    """Returns a row that sets the titles beside the start of each story, cut to the length of its title."""
    leads = [" ".join(row["body"].split()[: len(title.split())]) for row, title in zip(articles, titles, strict=True)]
    ours, lead = (rouge(texts, [row["headline"] for row in articles]).mean(axis=0) for texts in (titles, leads))
    words = sum(len(title.split()) for title in titles) / len(titles)
    return [name, f"{words:.1f}", *ours, *lead, f"{ours[0] / lead[0] - 1:+.0%}"]


def headline_table(data: Path) -> None:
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


def print_broadcast(data: Path) -> None:
    for programme in (*newscasts(data, 2016), *tapes(data)):
        whole = replace(programme.evidence, transcript=programme.as_broadcast)
        news = [whole.during(one.start, one.end) for one in segment(whole) if one.kind == StoryKind.NEWS]
        stories = random.Random(0).sample(news, min(STORIES_A_PROGRAMME, len(news)))
        for story, described in zip(stories, describe_all(stories), strict=True):
            opening = join_words(story.transcript.words[:120])
            print(f"{programme.name}: {opening}", described.title, summary_text(summary(described)), sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--broadcast", action="store_true")
    options = parser.parse_args()
    (print_broadcast if options.broadcast else headline_table)(options.data)


if __name__ == "__main__":
    main()
