"""Loads the test collections of the search benchmarks, each split into a part to tune on and a part to report."""

import argparse
import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path

Split = Literal["tune", "report"]
Row = dict[str, Any]
CONDITIONS = ("clean", "wer23", "wer44", "wer55")
AMI_PASSAGE_SECONDS = 60
PARAPHRASES_FILE = Path(__file__).with_name("labels") / "paraphrases.tsv"


@dataclass(frozen=True)
class RetrievalCollection:
    name: str  # collections of one name have the same texts
    texts: dict[str, str]
    topics: dict[str, str]
    qrels: dict[str, dict[str, int]]
    groups: dict[str, str] = field(default_factory=dict)  # of texts and topics; a topic searches only its own


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=user_cache_path("newsreel") / "benchmarks", help="keeps indexes")
    return parser


def rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def sample(items: list, count: int) -> list:
    return random.Random(0).sample(items, len(items))[:count]


def squad_paragraphs(data: Path) -> list[Row]:
    return [{**row, "number": int(row["id"].split("_")[0])} for row in rows(data / "text/spoken-squad/docs.jsonl")]


def squad(data: Path, condition: str, split: Split, questions: int) -> RetrievalCollection:
    """Loads all 2,067 paragraphs.

    Only even-numbered articles have questions: every other one of those is for tuning.
    """
    asked = rows(data / "text/spoken-squad/queries.jsonl")
    asked = sample(
        [row for row in asked if (int(row["doc_id"].split("_")[0]) % 4 == 0) == (split == "tune")], questions
    )
    return RetrievalCollection(
        f"squad-{condition}",
        {row["id"]: row[condition] for row in squad_paragraphs(data)},
        {row["id"]: row["question"] for row in asked},
        {row["id"]: {row["doc_id"]: 1} for row in asked},
    )


def mixed_squad(data: Path, split: Split, questions: int) -> tuple[RetrievalCollection, set[str]]:
    """Mixes paragraphs at WER 44 with clean ones in turn, and also returns the questions about the recognised ones."""
    clean, spoken = (squad(data, condition, split, questions) for condition in ("clean", "wer44"))
    texts = {name: (clean, spoken)[place % 2].texts[name] for place, name in enumerate(clean.texts)}
    recognised = {topic for topic, (name, *_) in clean.qrels.items() if texts[name] != clean.texts[name]}
    return RetrievalCollection("squad-mixed", texts, clean.topics, clean.qrels), recognised


def long_squad(data: Path, questions: int) -> RetrievalCollection:
    """Joins runs of 1 to 12 paragraphs at WER 23 for tuning, since broadcast stories differ so much in length."""
    short, chance = squad(data, "wer23", "tune", questions), random.Random(0)
    names, story_of = list(short.texts), {}
    while len(story_of) < len(names):
        run = names[len(story_of) :][: chance.choice([1, 1, 2, 3, 6, 12])]
        story_of |= dict.fromkeys(run, run[0])
    texts = {story: "\n".join(map(short.texts.__getitem__, run)) for story, run in groupby(names, story_of.__getitem__)}
    qrels = {topic: {story_of[name]: 1 for name in relevant} for topic, relevant in short.qrels.items()}
    return RetrievalCollection("squad-long", texts, short.topics, qrels)


def misheard_names(data: Path, split: Split) -> RetrievalCollection:
    """Collects the names in at most three paragraphs that the WER 23 transcripts never spell.

    Odd articles are for tuning.
    """
    paragraphs = squad_paragraphs(data)
    known = {word for row in paragraphs for word in re.findall(r"\b[a-z]+\b", f"{row['clean']} {row['wer23'].lower()}")}
    places = defaultdict(dict)
    for row in paragraphs:
        for name in re.findall(r"\b[A-Z][a-z]{4,}\b", row["clean"]):
            places[name][row["id"]] = 1
    mid_sentence = {name for row in paragraphs for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", row["clean"])}
    names = [
        name
        for name, ids in sorted(places.items())
        if name in mid_sentence and name.lower() not in known and len(ids) <= 3
        if {int(each.split("_")[0]) % 2 for each in ids} == {int(split == "tune")}
    ]
    texts = {row["id"]: row["wer23"] for row in paragraphs}
    return RetrievalCollection(
        "squad-wer23", texts, {name: name for name in names}, {name: places[name] for name in names}
    )


def time_magazine(data: Path) -> RetrievalCollection:
    topics = rows(data / "text/time/queries.jsonl")
    return RetrievalCollection(
        "time",
        {row["id"]: row["text"] for row in rows(data / "text/time/docs.jsonl")},
        {row["id"]: row["query"] for row in topics},
        {row["id"]: dict.fromkeys(row["relevant"], 1) for row in topics},
    )


def ami_meetings(data: Path, split: Split) -> list[Row]:
    """Returns the split's meetings. A team meets four times, and all its meetings fall on one side."""
    meetings = rows(data / "text/ami/meetings.jsonl")
    teams = sorted({meeting["id"][:-1] for meeting in meetings})
    return [meeting for meeting in meetings if (meeting["id"][:-1] in teams[:2]) == (split == "tune")]


def ami(data: Path, split: Split) -> RetrievalCollection:
    """Each minute of recognised speech is a story, relevant if it has ten seconds, or half, of a marked span."""
    minutes: dict[tuple[str, int], list[str]] = defaultdict(list)
    for meeting in ami_meetings(data, split):
        for utterance in meeting["utterances"]:
            minutes[meeting["id"], int(utterance["start"] // AMI_PASSAGE_SECONDS)].append(utterance["asr"])
    topics, qrels, groups = {}, {}, {f"{meeting}:{minute}": meeting for meeting, minute in minutes}
    for row in rows(data / "text/ami/queries.jsonl"):
        relevant = {
            f"{meeting}:{minute}": 1
            for meeting, minute in minutes
            for start, end in (row["times"] if meeting == row["meeting"] else ())
            if min(end, (minute + 1) * AMI_PASSAGE_SECONDS) - max(start, minute * AMI_PASSAGE_SECONDS)
            >= min(10, (end - start) / 2)
        }
        if relevant:
            topics[row["id"]], qrels[row["id"]], groups[row["id"]] = row["query"], relevant, row["meeting"]
    texts = {f"{meeting}:{minute}": "\n".join(said) for (meeting, minute), said in minutes.items()}
    return RetrievalCollection(f"ami-{split}", texts, topics, qrels, groups)


def bbc_stories(data: Path) -> list[Row]:
    """Returns the stories shuffled, one for each headline and each opening."""
    stories = {row["headline"]: row for row in rows(data / "text/bbc/docs.jsonl")}
    stories = {row["body"][:200]: row for row in stories.values()}
    return sample(list(stories.values()), len(stories))


def wikinews_stories(data: Path) -> list[Row]:
    """Returns the stories shuffled, and without the line that dates some of them. All are for tuning."""
    stories = [
        {"id": str(number), "headline": row["title"], "body": re.sub(r"^\w+day, \w+ \d+, \d{4}\s+", "", row["text"])}
        for number, row in enumerate(rows(data / "text/wikinews/articles.jsonl"))
    ]
    return sample(stories, len(stories))


def wikinews(data: Path) -> RetrievalCollection:
    stories = wikinews_stories(data)[:500]
    return RetrievalCollection(
        "wikinews",
        {row["id"]: row["body"] for row in stories},
        {row["id"]: row["headline"] for row in stories},
        {row["id"]: {row["id"]: 1} for row in stories},
    )


def paraphrases(data: Path, split: Split, size: int) -> list[RetrievalCollection]:
    """Returns archives of `size` Wikinews stories, with queries that name a story's subject in other words.

    Every other query is for tuning.
    """
    labelled = [line.split("\t") for line in PARAPHRASES_FILE.read_text().splitlines()]
    queries = dict(labelled[split == "report" :: 2])
    bodies = {row["id"]: row["body"] for row in wikinews_stories(data)}
    others, asked = [name for name in bodies if name not in dict(labelled)], list(queries)
    collections = []
    for first in range(0, len(asked), size):
        own = asked[first : first + size]
        texts = {name: bodies[name] for name in [*own, *others][:size]}
        topics, qrels = {name: queries[name] for name in own}, {name: {name: 1} for name in own}
        collections.append(RetrievalCollection(f"paraphrases-{split}-{size}-{first}", texts, topics, qrels))
    return collections


def swapped(collections: list[RetrievalCollection]) -> list[RetrievalCollection]:
    """Gives each collection the topics of the one before, whose stories it lacks."""
    return [
        RetrievalCollection(each.name, each.texts, collections[number - 1].topics, {})
        for number, each in enumerate(collections)
    ]
