"""A program that prints a PDF's lines, with a blank one between paragraphs, less running heads and page numbers.

It imports nothing of Newsreel's, so that it starts quickly.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

MAX_PAGES = 2000
MAX_CHARACTERS = 5_000_000
MARGIN_SHARE = 0.1  # of a page's height, at its top and its foot, where running heads stand
CELL_GAP = 0.7  # line heights of space within a line, from which it parts two cells
MAX_CELL_LINES = 4  # in a cell that has another beside it; more are a column of the page
PARAGRAPH_PITCH = 1.3  # times the usual distance between lines, from which a paragraph begins
REFUSED = 3  # the exit status when the output is the cause of a refusal
_BROKEN_WORD = "\ufffe"  # PDFium's sign for a hyphen and the line break after it
_PIECE = re.compile(rf"[^\s{_BROKEN_WORD}]+{_BROKEN_WORD}?")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*", re.IGNORECASE)


class _Line(NamedTuple):
    text: str
    foot: float  # points from the foot of the page
    height: float  # points
    right: float  # points from the left of the page to the line's end
    in_margin: bool


class _Refused(Exception):
    """Its message goes on from the file's name."""


def main(path: str) -> int:
    try:
        output, status = _text(path), 0
    except _Refused as cause:
        output, status = str(cause), REFUSED
    sys.stdout.buffer.write(output.encode(errors="replace"))
    return status


def _text(path: str) -> str:
    try:
        with pypdfium2.PdfDocument(path) as document:
            pages = list(_pages(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise _Refused("is protected by a password. Save a copy without one.") from error
        raise _Refused("is damaged, or is not a PDF.") from error
    if not (text := _joined(_without_furniture(pages))).strip():
        raise _Refused("has no text in it, as when its pages are scanned. Run it through OCR first.")
    return text


def _pages(document: pypdfium2.PdfDocument) -> Iterator[list[_Line]]:
    if len(document) > MAX_PAGES:
        raise _Refused(f"has more than the limit of {MAX_PAGES:,} pages. Split it.")
    characters = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            characters += text.count_chars()
            if characters > MAX_CHARACTERS:
                raise _Refused(f"has more than the limit of {MAX_CHARACTERS:,} characters. Split it.")
            yield _lines(text, page.get_height())


def _lines(page: pypdfium2.PdfTextPage, page_height: float) -> list[_Line]:
    """Returns the lines in the order in which they were written, which keeps columns apart."""
    written, done, count = page.get_text_range(errors="replace"), 0, page.count_chars()
    lines: list[_Line] = []
    for piece in _PIECE.finditer(written):
        left, foot, _, top = page.get_charbox(min(piece.start(), count - 1), loose=True)
        right = page.get_charbox(min(piece.end(), count) - 1, loose=True)[2]
        in_margin = not MARGIN_SHARE * page_height < (top + foot) / 2 < (1 - MARGIN_SHARE) * page_height
        word = _Line(piece[0].replace(_BROKEN_WORD, "-"), foot, max(1.0, top - foot), right, in_margin)
        breaks, done = "\n" in written[done : piece.start()], piece.end()
        # Going back up to the right of a few short lines is going on to the next cell of their row.
        recent = range(len(lines))[: -MAX_CELL_LINES - 1 : -1]
        level = next((at for at in recent if abs(lines[at].foot - foot) < word.height / 2), None)
        if level is None or (breaks and any(line.right > left for line in lines[level:])):
            lines.append(word)
        else:
            is_cell = breaks or left - lines[level].right > CELL_GAP * word.height
            text = " ".join(line.text for line in lines[level:]) + ("\t" if is_cell else " ") + word.text
            lines[level:] = [lines[level]._replace(text=text, right=right)]
    return lines


def _without_furniture(pages: Sequence[list[_Line]]) -> list[list[_Line]]:
    """Drops page numbers, and what stands at the same place in the margins of many pages and seldom elsewhere."""

    def pattern(line: _Line) -> str:
        return re.sub(r"(?<![\d:])\d+(?![\d:])", "0", line.text)

    at_place = Counter((pattern(line), round(line.foot)) for page in pages for line in page if line.in_margin)
    in_body = Counter(pattern(line) for page in pages for line in page if not line.in_margin)
    enough = max(2, len(pages) / 3)  # left and right pages may have heads of their own

    def is_furniture(line: _Line) -> bool:
        is_running = at_place[pattern(line), round(line.foot)] >= max(enough, 2 * in_body[pattern(line)])
        return line.in_margin and (is_running or bool(_PAGE_NUMBER.fullmatch(line.text)))

    return [[line for line in page if not is_furniture(line)] for page in pages]


def _joined(pages: Sequence[list[_Line]]) -> str:
    lines = [line for page in pages for line in page]
    pitches = [(line.foot - below.foot) / below.height for line, below in pairwise(lines)]
    downward = sorted(pitch for pitch in pitches if pitch > 0)
    usual = downward[len(downward) // 4] if downward else 0.0
    ends = ("\n\n" if pitch > PARAGRAPH_PITCH * usual else "\n" for pitch in [*pitches, 0.0])
    return "".join(line.text + end for line, end in zip(lines, ends, strict=False))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
