"""Scores the test of whether a sentence repeats a fact, and the finding of changed figures.

python -m benchmarks.facts DATA_FOLDER [--split tune]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from analysis.events.facts import Fact, Told, fact_of
from analysis.text.sentences import sentences
from analysis.timeline import join_words, letters
from benchmarks.event_data import cable, ecb, podcasts
from benchmarks.labelled import LABELS, Split
from library.hashing import checksum


class Case(NamedTuple):
    told: Told  # the event's earlier sentences
    fact: Fact
    label: str  # new, repeat or figure


def cases(data: Path, split: Split) -> Iterator[Case]:
    """Every third event is kept for the test. All are from the stories that the model of events was tuned on."""
    stories = [story for load in (cable, podcasts, ecb) for story in load(data, "tune")]
    for number, line in enumerate((LABELS / "events" / "facts.txt").read_text().splitlines()):
        if (number % 3 == 1) == (split == "test"):
            event, *labels = line.split()
            own = (words for story in stories if story.event == event for words in sentences(story.evidence.transcript))
            texts, earlier = {checksum(letters(text))[:6]: text for text in map(join_words, own)}, list[Fact]()
            for digest, label in (each.split(":") for each in labels):
                if digest in texts:  # unless sentences are now cut otherwise
                    if earlier and label != "none":
                        yield Case(Told(earlier), fact_of(texts[digest]), label)
                    earlier.append(fact_of(texts[digest]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    arguments = parser.parse_args()
    found = list(cases(arguments.data, arguments.split))
    print("| The sentence | Sentences | Taken for a repeat | Taken for a changed figure |\n|---|--:|--:|--:|")
    for label in ("repeat", "new", "figure"):
        own = [case for case in found if case.label == label]
        repeats = sum(case.told.has(case.fact) for case in own)
        changes = sum(case.told.changed_by(case.fact) is not None for case in own)
        print(f"| {label} | {len(own)} | {repeats} | {changes} |")


if __name__ == "__main__":
    main()
