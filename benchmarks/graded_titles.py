"""Reads and writes the graded candidates that titles are learnt from. `labels/README.md` describes the file."""

import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from analysis.timeline import Evidence, join_words
from benchmarks.labelled import LABELS, programmes
from benchmarks.search_data import rows
from benchmarks.summary_data import text_story

GRADED = LABELS / "title-candidates.txt"
GRADES = ("good", "weak", "unfit", "false")
ARTICLES = 240  # of Wikinews, that titles are learnt from
_WORD = re.compile(r"#?[^\W_]+")


class Story(NamedTuple):
    name: str
    evidence: Evidence
    headline: str
    source: str  # its programme, or its own name if it is an article


class Candidate(NamedTuple):
    title: str
    grade: str  # "good", "weak", "unfit", "false", or "-" for a proposal that was not graded
    confidence: float | None  # the writer's, if it proposed the title


def training_stories(data: Path) -> Iterator[Story]:
    for programme in programmes(data, "tune"):
        for piece in programme.pieces:
            if piece.is_story and (evidence := programme.evidence.during(piece.start, piece.end)).transcript.words:
                yield Story(f"{programme.name} {piece.start}", evidence, piece.headline, programme.name)
    yield from articles(data)[:ARTICLES]


def articles(data: Path) -> list[Story]:
    """Returns Wikinews's articles, without the line that dates each, in a fixed order that mixes their subjects."""
    found = sorted(rows(data / "text/wikinews/articles.jsonl"), key=lambda row: digest(row["url"]))
    texts = (re.sub(r"^\s*\w+day, \w+ \d+, \d+", "", row["text"]).strip() for row in found)
    return [
        Story(name := f"wikinews {digest(row['url'])}", text_story(text), row["title"], name)
        for row, text in zip(found, texts, strict=True)
    ]


def digest(text: str, size: int = 6) -> str:
    return sha256(text.encode()).hexdigest()[:size]


def line_of(candidate: Candidate, story: Evidence) -> str:
    """Puts a digest in the place of each word that is the story's, so that the file holds no source text."""
    digests = {word: code for code, word in _spellings(story).items()}
    title = _WORD.sub(lambda word: digests.get(word[0], word[0]), candidate.title.replace("#", ""))
    return f"{candidate.grade} {'-' if candidate.confidence is None else f'{candidate.confidence:.2f}'} {title}"


def graded(stories: list[Story]) -> dict[str, list[Candidate]]:
    """Returns the candidates by the names of their stories, less any with a word that its story no longer has."""
    evidence, found = {story.name: story.evidence for story in stories}, {}
    for name, *lines in (block.splitlines() for block in GRADED.read_text().split("\n\n")):
        spellings = _spellings(evidence[name])
        found[name] = [
            Candidate(_spelt(title, spellings), grade, None if confidence == "-" else float(confidence))
            for grade, confidence, title in (line.split(" ", 2) for line in lines)
            if "#" not in _spelt(title, spellings)
        ]
    return found


def _spelt(title: str, spellings: dict[str, str]) -> str:
    return _WORD.sub(lambda word: spellings.get(word[0], word[0]), title)


def _spellings(story: Evidence) -> dict[str, str]:
    words = dict.fromkeys(_WORD.findall(join_words(story.transcript.words).replace("#", "")))
    forms = (form for word in words for form in (word, word.lower(), word.capitalize(), word.upper()))
    return {f"#{digest(form)}": form for form in forms}
