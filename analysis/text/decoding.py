"""Turns the bytes of a text file into text."""

import re
import unicodedata
from pathlib import Path

import chardet

from analysis.errors import NewsreelError

MEGABYTE = 1_000_000  # bytes
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ufffe\uffff]"
)


class UnreadableText(NewsreelError):
    """A text, caption or manifest file cannot be read."""


def read_bytes(path: Path, megabytes: int = 50) -> bytes:
    try:
        if path.stat().st_size > megabytes * MEGABYTE:
            raise UnreadableText(f"{path.name} is over {megabytes} MB, the limit for this kind of file. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableText(f"{path.name} cannot be read: {error.strerror}.") from error


def read_text(path: Path, megabytes: int = 50) -> str:
    data = read_bytes(path, megabytes)
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data) + 1
    )["encoding"]
    if encoding is None:
        raise UnreadableText(f"{path.name} is not a text file.")
    return printable(data.decode(encoding, "replace"))


def printable(text: str) -> str:
    """Returns the text in composed form, with `\\n` between lines and no control characters or terminal colours."""
    return unicodedata.normalize("NFC", re.sub(r"\r\n?|[\v\f]", "\n", _INVISIBLE.sub("", text)))
