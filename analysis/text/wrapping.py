"""Finds the paragraphs of plain text, whether or not its lines were wrapped."""

import re

MAX_WRAP_CHARACTERS = 132
_LIST_ITEM = re.compile(r"\s*(?:[-*•·–]|\d{1,2}[.)])\s")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]*$")


def paragraphs_of(text: str) -> list[str]:
    """Returns the paragraphs of plain text, whether or not its lines were wrapped."""
    lines = [line.rstrip() for line in text.split("\n")]
    lengths = sorted(len(line) for line in lines if line)
    if not lengths:
        return []
    width = lengths[len(lengths) * 9 // 10]  # not the longest line, which may be an address that could not be broken
    full = [line for line in lines if len(line) >= 0.7 * width]
    wrapped = width <= MAX_WRAP_CHARACTERS and 2 * sum(not _SENTENCE_END.search(line) for line in full) >= len(full)
    paragraphs: list[list[str]] = []
    for previous, line in zip(["", *lines], lines, strict=False):
        if not line:
            continue
        if previous and not _LIST_ITEM.match(line) and _runs_on(previous, line, width if wrapped else None):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [" ".join(" ".join(paragraph).split()) for paragraph in paragraphs]


def _runs_on(previous: str, line: str, width: int | None) -> bool:
    if line.lstrip()[0].islower() and not _SENTENCE_END.search(previous):
        return True
    indented = len(line) - len(line.lstrip()) > len(previous) - len(previous.lstrip())
    if width is None or (indented and _SENTENCE_END.search(previous)):
        return False
    had_room = len(previous) + 1 + len(line.split()[0]) <= (0.95 if _SENTENCE_END.search(previous) else 0.75) * width
    return not had_room
