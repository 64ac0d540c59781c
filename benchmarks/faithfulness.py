"""Measures the check on generated text against people's judgements of summaries. It was not learnt from these.

python -m benchmarks.faithfulness DATA_FOLDER
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from analysis.summaries.abstractive.faithfulness import support
from analysis.summaries.abstractive.source_words import Source
from analysis.text.sentences import sentences, transcript_of
from analysis.timeline import join_words
from benchmarks.summary_data import print_table

Judged = tuple[str, str, bool]  # a text, a summary of it, and whether that is true


def cliff(data: Path) -> Iterator[Judged]:
    """Yields the summaries of CNN and Daily Mail articles, which are like those that Newsreel's model writes."""
    with (data / "text/factuality/cliff.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["origin"] == "cnndm":
                yield row["doc"], row["summ"], row["error_type"] == "correct"


def summedits(data: Path) -> Iterator[Judged]:
    """Yields every third summary of news. They are freely worded, and the false ones differ by a few words."""
    for row in json.loads((data / "text/factuality/summedits-news.json").read_bytes())[::3]:
        yield row["doc"], row["summary"], str(row["label"]) == "1"


def split(text: str) -> list[str]:
    return list(map(join_words, sentences(transcript_of(text, "en"))))


def passes(text: str, summary: str) -> bool:
    source = Source(split(text))
    return all(support(source, claim) for claim in split(summary))


def main() -> None:
    table = []
    for name, judged in (("CLIFF", cliff), ("SummEdits", summedits)):
        verdicts = [(is_true, passes(text, summary)) for text, summary, is_true in judged(Path(sys.argv[1]))]
        groups = ([passed for is_true, passed in verdicts if is_true == wanted] for wanted in (True, False))
        table.append([name, *(f"{sum(group)} of {len(group)}" for group in groups)])
    print_table(["summaries", "true ones that pass whole", "false ones that pass whole"], table)


if __name__ == "__main__":
    main()
