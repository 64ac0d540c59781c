"""Reads plain text: decodes a file's bytes, and finds the paragraphs."""

import io
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import chardet

from analysis.errors import NewsreelError
from analysis.text.sentences import has_more_words
from analysis.text.truecasing import in_lexicon

MEGABYTE = 1_000_000  # bytes
ENCODING_SAMPLE = 20 * MEGABYTE
OPENING_BYTES = 8192
MAX_LINE_CHARACTERS = 20_000_000
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ufffe\uffff]"
)
_SOFT_BREAK = re.compile(r"\xad[ \t]*\r?\n[ \t]*(\w\S*)[ \t]*(?:\r?\n)?")
_HYPHENATED = re.compile(
    r"(?P<chain>(?<=\w)-)?\b(?P<head>\w{1,40})[-‐][ \t]*\n(?P<gap>[ \t]*\n)?[ \t]*"
    r"(?P<tail>[^\W\d_]++)(?![^\n:]{0,30}(?<=[A-Z]):|:)(?P<rest>\S*)[ \t]*\n?"
)
_AFTER_SUSPENDED_HYPHEN = frozenset({"and", "or", "und", "oder"})  # as in "pre- and post-war"
MAX_WRAP_CHARACTERS = 132
_LIST_ITEM = re.compile(r"\s*(?:[-*•·–]|\d{1,2}[.)])\s")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]*$")


class UnreadableText(NewsreelError):
    """A text, caption or manifest file cannot be read."""


@contextmanager
def _opened(path: Path, megabytes: int) -> Iterator[BinaryIO]:
    try:
        if path.stat().st_size > megabytes * MEGABYTE:
            raise UnreadableText(f"{path.name} is over {megabytes} MB, the limit for this kind of file. Split it.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise UnreadableText(f"{path.name} cannot be read: {error.strerror}.") from error


def read_bytes(path: Path, megabytes: int = 50) -> bytes:
    with _opened(path, megabytes) as file:
        return file.read()


def read_start(path: Path) -> bytes:
    """Returns enough of a file to tell its format by."""
    with _opened(path, sys.maxsize) as file:
        return file.read(OPENING_BYTES)


def read_text(path: Path, megabytes: int = 50) -> str:
    data = read_bytes(path, megabytes)
    return printable(data.decode(_encoding_of(data, path), "replace"))


def read_lines(path: Path, megabytes: int) -> Iterator[str]:
    """Yields the lines of a file that may be too large to hold. One that is too long is cut, and has no newline."""
    with _opened(path, megabytes) as file:
        # Plain ASCII fits nearly every encoding, so the first lines that have anything else decide.
        sample = bytearray(file.readline(MEGABYTE))
        while len(sample) < ENCODING_SAMPLE and (line := file.readline(MEGABYTE)):
            if not line.isascii() or b"\0" in line or len(sample) < MEGABYTE:
                sample += line
        file.seek(0)
        with io.TextIOWrapper(file, _encoding_of(bytes(sample), path), "replace") as text:
            while start := text.readline(MAX_LINE_CHARACTERS):
                rest = start
                while len(rest) == MAX_LINE_CHARACTERS and not rest.endswith("\n"):
                    rest = text.readline(MAX_LINE_CHARACTERS)
                yield printable(start.removesuffix("\n")) + "\n" * (rest is start)


def _encoding_of(data: bytes, path: Path) -> str:
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data) + 1
    )
    if found["encoding"] is None:
        raise UnreadableText(f"{path.name} is not a text file.")
    return found["encoding"]


def check_words(text: str, limit: int, subject: str) -> None:
    if has_more_words(text, limit):
        raise UnreadableText(f"{subject} has more than the limit of {limit:,} words. Split it.")


def printable(text: str) -> str:
    """Returns the text in composed form, with `\\n` between lines and no control characters or terminal colours."""
    visible = _INVISIBLE.sub("", _SOFT_BREAK.sub("\\1\n", text) if "\xad" in text else text)
    return unicodedata.normalize("NFC", re.sub(r"\r\n?|[\v\f]", "\n", visible))


def unbroken(text: str) -> str:
    """Undoes typesetting: spells out ligatures, and joins the words that were hyphenated at the end of a line."""
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    if not re.search(r"[-‐][ \t]*\n", text):
        return text
    whole = set(re.findall(r"\w+(?:-\w+)*", text.lower()))

    def joined(found: re.Match[str]) -> str:
        head, tail = found["head"], found["tail"]
        if tail in _AFTER_SUSPENDED_HYPHEN or (found["gap"] and not tail.islower()):
            return found[0]
        solid, hyphenated = (head + tail).lower(), f"{head}-{tail}".lower()
        is_compound = head[-1].isdigit() or (head[-1].islower() and not tail[0].islower()) or found["chain"]
        both_words = not in_lexicon(solid) and min(len(head), len(tail)) > 2 and in_lexicon(f"{head} {tail}")
        keeps = is_compound or hyphenated in whole or (both_words and solid not in whole)
        return f"{found['chain'] or ''}{head}{'-' * bool(keeps)}{tail}{found['rest']}\n"

    return _HYPHENATED.sub(joined, text)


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
