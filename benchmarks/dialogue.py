"""Measures dialogue acts on Switchboard and AMI, and abstracts of DialogSum with and without the dialogue steps.

python -m benchmarks.dialogue DATA_FOLDER [acts | abstracts]
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from analysis.pretrained.catalogue import ABSTRACT_WRITER
from analysis.summaries.abstractive.abstract import Brief, written
from analysis.summaries.extractive.summary import summary_text
from analysis.summaries.scoring.dialogue_acts import BACKCHANNELS, QUESTIONS, dialogue_acts
from benchmarks.search_data import rows
from benchmarks.summary_data import print_table, rouge, text_story
from benchmarks.training.dialogue_acts import Talk, ami_talks, talk, trained

DIALOGUES = slice(100, 140)  # none of these was looked at while building
NAMES = {"#Person1#": "Alex", "#Person2#": "Robin", "#Person3#": "Sam"}  # a model spells its own tags badly


def switchboard(data: Path, split: str) -> list[Talk]:
    calls = [call["utterances"] for call in rows(data / f"text/swda/{split}.jsonl")]
    return [talk(call, [utterance["text"] for utterance in call], "tag") for call in calls]


def pairs(talks: Iterable[Talk], model: bytes | None = None) -> list[tuple[str, str]]:
    """Returns each utterance's guessed and true act."""
    return [pair for one in talks for pair in zip(dialogue_acts(one.texts, one.changes, model), one.acts, strict=True)]


def f1(found: list[tuple[str, str]], acts: frozenset[str]) -> float:
    both = sum(guess in acts and truth in acts for guess, truth in found)
    return 2 * both / sum((guess in acts) + (truth in acts) for guess, truth in found)


def acts_table(data: Path) -> None:
    # The features and settings were chosen on the validation calls and a twentieth of the training calls.
    model = trained(switchboard(data, "train"), c1=0.3, c2=3.0)
    found = pairs(switchboard(data, "test"), model)
    table = [["Switchboard", "its test calls, 41 acts", mean(guess == truth for guess, truth in found), "", ""]]
    for version, name in (("manual", "manual text"), ("asr", "recognised text")):
        found = pairs(ami_talks(data, "report", version))
        accuracy = mean(guess == truth for guess, truth in found)
        table.append(
            [
                "AMI (shipped)",
                f"8 other meetings, {name}, 15 acts",
                accuracy,
                f1(found, QUESTIONS),
                f1(found, BACKCHANNELS),
            ]
        )
    print_table(["trained on", "tested on", "accuracy", "F1, questions", "F1, backchannels and fragments"], table)


def named(text: str) -> str:
    return re.sub(r"#Person\d#", lambda tag: NAMES.get(tag[0], "Jo"), text).replace(" ' ", "'")


def abstracts_table(data: Path) -> None:
    dialogues = rows(data / "text/dialogsum/dev.jsonl")[DIALOGUES]
    texts, references = (
        [named(row["dialogue"]) for row in dialogues],
        [named(row["summaries"][0]) for row in dialogues],
    )
    briefs = [Brief(text_story(text)) for text in texts]
    stepped = [written(brief.texts, brief.worth, ABSTRACT_WRITER.source) for brief in briefs]
    kept, dropped = zip(*(brief.checked(text) for brief, text in zip(briefs, stepped, strict=True)), strict=True)
    methods = {
        "the dialogue as it is": [written([text], [1], ABSTRACT_WRITER.source) for text in texts],
        "with the dialogue steps": stepped,
        "with the steps, unsupported sentences dropped": list(map(summary_text, kept)),
    }
    print_table(
        [f"{len(texts)} dialogues", "ROUGE-1", "ROUGE-2", "ROUGE-L"],
        (
            [name, *rouge(found, references, ("rouge1", "rouge2", "rougeL")).mean(axis=0)]
            for name, found in methods.items()
        ),
    )
    print(f"{sum(dropped)} sentences were dropped and {sum(map(len, kept))} kept.")


if __name__ == "__main__":
    for part, table in (("acts", acts_table), ("abstracts", abstracts_table)):
        if sys.argv[2:] in ([], [part]):
            table(Path(sys.argv[1]))
