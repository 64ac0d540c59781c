"""The test collections of the search benchmarks, each split into a part to tune on and a part to report."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

Split = Literal["tune", "report"]
Row = dict[str, Any]
CONDITIONS = ("clean", "wer23", "wer44", "wer55")


def rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def squad_paragraphs(data: Path) -> list[Row]:
    return [{**row, "number": int(row["id"].split("_")[0])} for row in rows(data / "text/spoken-squad/docs.jsonl")]


def ami_meetings(data: Path, split: Split) -> list[Row]:
    """A team meets four times, and all its meetings fall on one side."""
    meetings = rows(data / "text/ami/meetings.jsonl")
    teams = sorted({meeting["id"][:-1] for meeting in meetings})
    return [meeting for meeting in meetings if (meeting["id"][:-1] in teams[:2]) == (split == "tune")]


def misheard_names(data: Path, split: Split) -> dict[str, set[str]]:
    """Names in at most three paragraphs that the WER 23 transcripts never spell right, with those paragraphs."""
    paragraphs = squad_paragraphs(data)
    known = {word for row in paragraphs for word in re.findall(r"\b[a-z]+\b", f"{row['clean']} {row['wer23'].lower()}")}
    places = defaultdict(set)
    for row in paragraphs:
        for name in re.findall(r"\b[A-Z][a-z]{4,}\b", row["clean"]):
            places[name].add(row["id"])
    mid_sentence = {name for row in paragraphs for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", row["clean"])}
    return {
        name: ids
        for name, ids in sorted(places.items())
        if name in mid_sentence and name.lower() not in known and len(ids) <= 3
        if {int(each.split("_")[0]) % 2 for each in ids} == {int(split == "tune")}
    }
