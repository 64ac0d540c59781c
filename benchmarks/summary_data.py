"""Holds the data and the measures that the benchmarks of titles, summaries and dialogue share."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from rouge_score.rouge_scorer import RougeScorer

from analysis.text.sentences import transcript_of
from analysis.timeline import Evidence, Mark, Span, Transcript, Turn, Voices, Word
from benchmarks.search_data import Row, Split, rows

TUNING_TEAMS = ("ES2006", "IS1006", "TS3009")  # a team meets four times, and all its meetings fall on one side


def text_story(text: str) -> Evidence:
    return Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False)


def bbc(data: Path, split: Split) -> list[Row]:
    """Returns a split's BBC articles. Every tenth is reported on, and nothing was trained on those."""
    articles = rows(data / "text/bbc/docs.jsonl")
    return articles[::10][:200] if split == "report" else [row for at, row in enumerate(articles) if at % 10]


def meetings(data: Path, split: Split) -> list[Row]:
    found = rows(data / "text/ami/meetings.jsonl")
    return [meeting for meeting in found if meeting["id"].startswith(TUNING_TEAMS) == (split == "tune")]


def utterance_text(utterance: Row, version: str) -> str:
    """Returns an AMI utterance without its notes of noises, and with punctuation against the words."""
    return re.sub(r"\s*\{\w+\}| (?=[.,?])", "", utterance[version] or "").strip()


def meeting_story(meeting: Row, version: str = "asr") -> tuple[Evidence, list[Row]]:
    """Returns a meeting as a story, a word every 0.3 s, and each utterance that has words with its new `at`."""
    words: list[Word] = []
    marks, turns, utterances = [], [], []
    for utterance in meeting["utterances"]:
        if texts := utterance_text(utterance, version).split():
            start = 0.3 * len(words)
            words += [Word(text, 0.3 * at, 0.3 * (at + 1)) for at, text in enumerate(texts, len(words))]
            marks.append(Mark("paragraph", start))
            turns.append(Turn(ord(utterance["speaker"]) - ord("A") + 1, start, words[-1].end))
            utterances.append({**utterance, "at": start, "words": len(texts)})
    story = Evidence(Transcript(words, "en", marks=marks), Span(0, words[-1].end), voices=Voices(turns))
    return story, utterances


def utterance_places(utterances: Sequence[Row], times: Iterable[float]) -> list[int]:
    return (
        np.searchsorted([utterance["at"] for utterance in utterances], np.fromiter(times, float) + 0.01) - 1
    ).tolist()


def read_transcript(path: Path) -> Transcript:
    return TypeAdapter(Transcript).validate_json(path.read_bytes())


@cache
def _scorer(kinds: tuple[str, ...]) -> RougeScorer:
    scorer = RougeScorer(kinds, use_stemmer=True)
    stemmer = scorer._tokenizer._stemmer
    stemmer.stem = cache(stemmer.stem)  # most of its time
    return scorer


def rouge(
    written: Iterable[str], references: Iterable[str], kinds: tuple[str, ...] = ("rouge1", "rouge2")
) -> np.ndarray:
    """Returns ROUGE F1 with stemming, with a row for each text and a column for each kind."""
    scores = (_scorer(kinds).score(reference, text) for text, reference in zip(written, references, strict=True))
    return np.array([[score[kind].fmeasure for kind in kinds] for score in scores])


def print_table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    for line in (header, ["---"] * len(header), *lines):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line), "|")
    print()
