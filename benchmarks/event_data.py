"""Loads stories that are labelled with their events. `labels/README.md` says how the labels were made."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from analysis.documents.dates import parse_date
from analysis.text.sentences import transcript_of
from analysis.timeline import Evidence, Span
from benchmarks.labelled import LABELS, Split, captions_named
from benchmarks.search_data import rows as json_rows

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\b{_MONTH}\.? \d\d?(?:th|st|nd|rd)?,? (?:19|20)\d\d|\b\d\d? {_MONTH},? 20\d\d|\b\d\d / \d\d / 20\d\d",
    re.IGNORECASE,
)
DATELINE_REACH = 450  # characters
WIKINEWS_WITH_TRUE_DATES = 294  # the later articles carry the dates of their last revisions


class LabelledStory(NamedTuple):
    event: str
    evidence: Evidence
    date: str = ""  # of its recording
    title: str = ""  # as given with a text


def ecb(data: Path, split: Split) -> list[LabelledStory]:
    """Returns ECB+ without dates. Each topic has two look-alike events, and topics 36 to 45 are the usual test set."""
    rows = json_rows(data / "text/events/ecb-plus.jsonl")
    return [
        LabelledStory(row["event"], _text(_detokenised(" ".join(row["sentences"]))))
        for row in rows
        if (row["topic"] >= 36) == (split == "test")
    ]


def dated_articles(data: Path, split: Split) -> list[LabelledStory]:
    """Returns the articles of Wikinews, and those of ECB+ that have a dateline."""
    return [*wikinews(data, split), *filter(None, map(_by_dateline, ecb(data, split)))]


def wikinews(data: Path, split: Split) -> list[LabelledStory]:
    """Returns those up to September 2019 for tuning, and the later ones for the test."""
    rows = json_rows(data / "text/wikinews/articles.jsonl")[:WIKINEWS_WITH_TRUE_DATES]
    return [
        LabelledStory(event, _text(row["text"].partition("\n")[2].strip()), row["date"], row["title"])
        for event, row in _labelled("wikinews.txt", rows)
        if (row["date"] >= "2019-10") == (split == "test")
    ]


def cnn(data: Path, split: Split) -> list[LabelledStory]:
    """Returns CNN's articles of about one month, without dates. A third of the topics are kept for the test."""
    return [
        LabelledStory(event, _text(row["article"]))
        for event, row in _labelled("cnn.txt", json_rows(data / "text/cnndm/val.jsonl"))
        if (sha256(event.partition("/")[0].encode()).digest()[0] % 3 == 0) == (split == "test")
    ]


def cable(data: Path, split: Split) -> list[LabelledStory]:
    return list(_broadcast(data, f"broadcast-{split}.tsv", podcasts=False))


def podcasts(data: Path, split: Split) -> list[LabelledStory]:
    files = [f"broadcast-{split}.tsv", *["podcasts-daily.tsv"] * (split == "tune")]
    return [story for file in files for story in _broadcast(data, file, podcasts=True)]


SETS: dict[str, Callable[[Path, Split], list[LabelledStory]]] = {
    "dated articles": dated_articles,
    "ECB+": ecb,
    "CNN articles": cnn,
    "cable news": cable,
    "podcasts": podcasts,
}


def _text(text: str) -> Evidence:
    return Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False)


def _detokenised(text: str) -> str:
    return re.sub(r" (?=[,.;:!?)%]|'s\b|n't\b)|(?<=[($]) ", "", re.sub(r"`` ?| ?''", '"', text))


def _by_dateline(story: LabelledStory) -> LabelledStory | None:
    opening = " ".join(word.text for word in story.evidence.during(0, DATELINE_REACH).transcript.words)
    found = _DATE.search(opening)
    if found and "/" in found[0]:
        month, day, year = found[0].split(" / ")
        return story._replace(date=f"{year}-{month}-{day}") if month <= "12" else None
    return story._replace(date=parse_date(found[0])) if found else None


def _labelled(name: str, rows: list[dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
    """A line of labels has an event and the numbers of its rows. Rows under `-` are left out, and the rest are alone."""
    lines = map(str.split, (LABELS / "events" / name).read_text().splitlines())
    events = {int(number): event for event, *numbers in lines for number in numbers}
    return [(events.get(at, f"{name} {at}"), row) for at, row in enumerate(rows) if events.get(at) != "-"]


def _broadcast(data: Path, name: str, podcasts: bool) -> Iterator[LabelledStory]:
    transcript = cache(lambda programme: captions_named(data, programme)[1])
    with (LABELS / "events" / name).open() as file:
        for programme, start, end, event in csv.reader(file, delimiter="\t"):
            if programme.startswith("podcast-") == podcasts:
                whole = Evidence(transcript(programme), Span(0, float(end)))
                date = programme[-10:] if podcasts else parse_date("T".join(programme.split("_")[1:3]))
                yield LabelledStory(event, whole.during(float(start), float(end)), date)
