"""Turns the bytes of a text file into text."""

import unicodedata
from pathlib import Path

import chardet

from analysis.errors import NewsreelError

MEGABYTE = 1_000_000


class UnreadableText(NewsreelError):
    """A text, caption or manifest file that cannot be read."""


def read_bytes(path: Path, megabytes: int = 50) -> bytes:
    try:
        if path.stat().st_size > megabytes * MEGABYTE:
            raise UnreadableText(f"{path.name} is over {megabytes} MB, the limit for this kind of file. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableText(f"{path.name} cannot be read: {error.strerror}.") from error


def read_text(path: Path, megabytes: int = 50) -> str:
    """The file's text in composed form, with `\\n` between its lines."""
    data = read_bytes(path, megabytes)
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data) + 1
    )["encoding"]
    if encoding is None:
        raise UnreadableText(f"{path.name} is not a text file.")
    text = data.decode(encoding, "replace").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
