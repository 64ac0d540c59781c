"""What the tests of transcripts share."""

from itertools import pairwise
from math import inf
from pathlib import Path

from analysis.timeline import Transcript, join_words, starting_in

ASKED = "Who built the old bridge over the river?"
ANSWER = "My father built it with the men from the salt works."


def saved(path: Path, text: str) -> Path:
    path.write_text(text)
    return path


def said_by(transcript: Transcript) -> list[tuple[str, str]]:
    """Returns the name and the words of each turn that the marks show."""
    marks = [(mark.at, mark.name) for mark in transcript.marks if mark.kind == "speaker"]
    turns = pairwise([(-inf, ""), *marks, (inf, "")])
    said = [(name, join_words(starting_in(transcript.words, start, end))) for (start, name), (end, _) in turns]
    return [turn for turn in said if turn[1]]
