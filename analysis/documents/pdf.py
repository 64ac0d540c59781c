"""Reads the text of a PDF as lines, with a blank one between paragraphs, and without running heads and page numbers."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from analysis.documents.plain_text import UnreadableText, printable

MAX_PAGES = 2000
MAX_CHARACTERS = 5_000_000
MARGIN_SHARE = 0.1  # of a page's height, at its top and its foot, where running heads stand
CELL_GAP = 1.0  # line heights of space within a line, from which it parts two cells
PARAGRAPH_PITCH = 1.3  # times the usual distance between lines, from which a paragraph begins
_PDFIUM = threading.Lock()  # the library is not thread-safe
_BROKEN_WORD = "\ufffe"  # PDFium's sign for a hyphen and the line break after it
_PIECE = re.compile(rf"[^\s{_BROKEN_WORD}]+{_BROKEN_WORD}?")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*", re.IGNORECASE)


class _Line(NamedTuple):
    text: str
    foot: float  # points from the foot of the page
    in_margin: bool


def pdf_text(data: bytes, name: str) -> str:
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            pages = list(_pages(document, name))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableText(f"{name} is protected by a password. Save a copy without one.") from error
        raise UnreadableText(f"{name} is damaged, or is not a PDF.") from error
    if not (text := _joined(_without_furniture(pages))).strip():
        raise UnreadableText(f"{name} has no text, only pictures of it, as a scan has. Run it through OCR first.")
    return printable(text)


def _pages(document: pypdfium2.PdfDocument, name: str) -> Iterator[list[_Line]]:
    if len(document) > MAX_PAGES:
        raise UnreadableText(f"{name} has more than the limit of {MAX_PAGES:,} pages. Split it.")
    characters = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            characters += text.count_chars()
            if characters > MAX_CHARACTERS:
                raise UnreadableText(f"{name} has more than the limit of {MAX_CHARACTERS:,} characters. Split it.")
            yield list(_lines(text, page.get_height()))


def _lines(page: pypdfium2.PdfTextPage, page_height: float) -> Iterator[_Line]:
    """Yields the lines in the order in which they were written, which keeps columns apart."""
    written, done = page.get_text_range(errors="replace"), 0
    lines: list[_Line] = []
    edge = 0.0
    for piece in _PIECE.finditer(written):
        first, last = (min(at, page.count_chars() - 1) for at in (piece.start(), piece.end() - 1))
        left, foot, _, top = page.get_charbox(first, loose=True)
        text = piece[0].replace(_BROKEN_WORD, "-")
        if lines and abs(foot - lines[-1].foot) < (top - foot) / 2 and "\n" not in written[done : piece.start()]:
            space = "\t" if left - edge > CELL_GAP * (top - foot) else " "
            lines[-1] = lines[-1]._replace(text=lines[-1].text + space + text)
        else:
            lines.append(_Line(text, foot, not MARGIN_SHARE < (top + foot) / 2 / page_height < 1 - MARGIN_SHARE))
        edge, done = page.get_charbox(last, loose=True)[2], piece.end()
    yield from lines


def _without_furniture(pages: Sequence[list[_Line]]) -> list[list[_Line]]:
    """Drops page numbers, and what stands at the same place in the margins of many pages."""

    def pattern(line: _Line) -> tuple[str, int]:
        return re.sub(r"(?<![\d:])\d+(?![\d:])", "0", line.text), round(line.foot)

    uses = Counter(pattern(line) for page in pages for line in page if line.in_margin)
    enough = max(2, len(pages) / 3)  # left and right pages may have heads of their own

    def is_furniture(line: _Line) -> bool:
        return line.in_margin and (uses[pattern(line)] >= enough or bool(_PAGE_NUMBER.fullmatch(line.text)))

    return [[line for line in page if not is_furniture(line)] for page in pages]


def _joined(pages: Sequence[list[_Line]]) -> str:
    pitches = sorted(drop for page in pages for one, other in pairwise(page) if (drop := one.foot - other.foot) > 1)
    usual = pitches[len(pitches) // 4] if pitches else 0.0
    lines = [line for page in pages for line in page]
    return "".join(
        line.text + ("\n\n" if line.foot - following.foot > PARAGRAPH_PITCH * usual else "\n")
        for line, following in zip(lines, [*lines[1:], *lines[-1:]], strict=True)
    )
