"""Cuts a text as long as a book into parts, which take little memory and can each be found."""

from dataclasses import replace
from itertools import pairwise
from math import ceil

from analysis.documents.readers import Document
from analysis.text.sentences import count_words

MAX_WHOLE_WORDS = 20_000  # analysing that many takes under 1 GB (benchmarks/limits.py)
PART_WORDS = 8_000
TITLE_CHARACTERS = 60  # of an untitled text's opening
_BREAKS = ("\n", ". ", "。", " ")  # the best first


def in_parts(document: Document) -> list[Document]:
    text = document.text
    if len(text) <= MAX_WHOLE_WORDS or (words := count_words(text)) <= MAX_WHOLE_WORDS:
        return [document]
    count = ceil(words / PART_WORDS)
    cuts = [_break_before(text, len(text) * number // count, len(text) // count // 4) for number in range(1, count)]
    opening = text[: _break_before(text, TITLE_CHARACTERS, TITLE_CHARACTERS // 2)]
    title = document.title or " ".join(opening.split()) + "…"
    return [
        replace(
            document,
            text=text[start:end].strip(),
            title=f"{title} (part {number} of {count})",
            id=f"{document.id}-{number}" if document.id and number > 1 else document.id,
        )
        for number, (start, end) in enumerate(pairwise([0, *cuts, len(text)]), 1)
    ]


def _break_before(text: str, at: int, reach: int) -> int:
    found = (place + len(sign) for sign in _BREAKS if (place := text.rfind(sign, at - reach, at)) >= 0)
    return next(found, at)
