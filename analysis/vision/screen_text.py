"""Turns the lines read from the screen into headlines, names and other text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from rapidfuzz import fuzz

from analysis.timeline import ScreenText, Shot, Word, join_words, overlap
from analysis.vision.furniture import is_ticker, key_of, without_furniture, word_count
from analysis.vision.lines import Line
from analysis.vision.names import name_in
from analysis.vision.ocr import Box

BLINK = 1.6  # seconds for which a line may be hidden, as by a transition, and still be one showing
LONGEST_SUBTITLE = 7.5
MINUTE = 60


def screen_text(lines: Sequence[Line], shots: Sequence[Shot]) -> list[ScreenText]:
    """In order of appearance, and from the top down."""
    duration = shots[-1].end if shots else 0.0
    kept = without_furniture(_rejoined([replace(line, text=_trimmed(line.text)) for line in lines]), duration)
    texts, unnamed = [], []
    screen = _Screen(kept)
    named = {line: name for line in kept if (name := _name(line, screen.around(line)))}
    for line in kept:
        if line in named:
            name, rest = named[line]
            texts += [(line, ScreenText(name, line.start, line.end, "name"))]
            texts += [(line, ScreenText(rest, line.start, line.end))] if rest else []
        elif any(other in named and _describes(line, other) for other in screen.around(line)):
            texts.append((line, ScreenText(line.text, line.start, line.end)))
        else:
            unnamed.append(line)

    blocks = _blocks(unnamed)
    screen = _Screen(blocks)
    subtitles = {block for block in blocks if _is_subtitle(block, screen.around(block))}
    blocks = [block for block in blocks if block in subtitles or not is_ticker(block, screen.around(block))]
    banners = {block for block in blocks if block not in subtitles and _is_banner(block, shots)}
    for block in blocks:
        rivals = [other for other in screen.around(block) if other in banners]
        role: Literal["headline", "other"] = "headline" if block in banners and _leads(block, rivals) else "other"
        texts.append((block, ScreenText(block.text, block.start, block.end, role)))
    texts.sort(key=lambda pair: (pair[0].start, pair[0].box.top))
    return _distinct(
        [replace(text, start=round(text.start, 2), end=round(min(text.end, duration), 2)) for _, text in texts]
    )


class _Screen:
    """Looks up the lines shown at about the same time, without going through those of the whole recording."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._minutes: dict[int, list[Line]] = {}
        for line in lines:
            for minute in self._minutes_of(line):
                self._minutes.setdefault(minute, []).append(line)

    def around(self, line: Line) -> list[Line]:
        near = dict.fromkeys(other for minute in self._minutes_of(line) for other in self._minutes[minute])
        return [other for other in near if other is not line]

    @staticmethod
    def _minutes_of(line: Line) -> range:
        return range(int((line.start - LONGEST_SUBTITLE) // MINUTE), int((line.end + LONGEST_SUBTITLE) // MINUTE) + 1)


def _trimmed(text: str) -> str:
    """Without the bullets and arrows that decorate a banner."""
    return re.sub(r"^[^\w\"“‘'(¿¡$£€#@]+|[\s|•·*/\\>►▶_-]+$", "", text)


def _rejoined(lines: Sequence[Line]) -> list[Line]:
    """One line for each showing, however often it was read, and even if it was typed on word by word."""
    finished: list[Line] = []
    recent: list[Line] = []
    for line in lines:
        finished += [old for old in recent if old.end < line.start - BLINK]
        recent = [old for old in recent if old.end >= line.start - BLINK]
        for old in [old for old in recent if _continues(old, line)]:
            recent.remove(old)
            fullest = max(old, line, key=lambda one: (round(one.box.width / line.box.height), one.end - one.start))
            line = replace(fullest, start=min(old.start, line.start), end=max(old.end, line.end))
        recent.append(line)
    return sorted(finished + recent, key=lambda line: line.start)


def _continues(old: Line, new: Line) -> bool:
    if max(old.box.covered_by(new.box), new.box.covered_by(old.box)) < 0.6:
        return False
    shorter, longer = sorted((old, new), key=lambda line: len(line.text))
    part, whole = key_of(shorter.text), key_of(longer.text)
    if part in whole and (shorter.end - shorter.start < 2 or overlap(old, new)):
        return True
    return re.findall(r"\d+", part) == re.findall(r"\d+", whole) and fuzz.ratio(part, whole) > 92


def _together(one: Line, other: Line) -> float:
    return overlap(one, other) / max(one.end - one.start, other.end - other.start, 0.001)


def _lies_under(lower: Box, upper: Box) -> bool:
    aligned = min(abs(lower.left - upper.left), abs(lower.centre - upper.centre), abs(lower.right - upper.right))
    return lower.top > upper.top + upper.height / 2 and lower.top < upper.bottom + 0.6 * lower.height and aligned < 0.04


def _lies_after(right: Box, left: Box) -> bool:
    return abs(right.bottom - left.bottom) < left.height / 3 and -0.02 < right.left - left.right < left.height


def _describes(line: Line, name: Line) -> bool:
    """Whether a line is where the job title of a name would be."""
    placed = _lies_under(line.box, name.box) or _lies_after(line.box, name.box)
    return placed and line.box.height < 1.15 * name.box.height and _together(line, name) > 0.4


def _name(line: Line, around: Sequence[Line]) -> tuple[str, str] | None:
    if line.box.top < 0.5 or line.end - line.start < 1.4:
        return None
    return name_in(line.text, " ".join(other.text for other in around if _describes(other, line)))


def _blocks(lines: Sequence[Line]) -> list[Line]:
    """Joins what is one text in reading order: first along a row, then down the rows. A block's box is its widest."""
    for follows in (_lies_after, _lies_under):
        screen = _Screen(lines)
        blocks, used = [], set()
        for first in sorted(lines, key=lambda line: line.box.left if follows is _lies_after else line.box.top):
            if first not in used:
                chain = [first]
                while following := [
                    line
                    for line in screen.around(chain[-1])
                    if line not in used
                    and line not in chain
                    and follows(line.box, chain[-1].box)
                    and _match(line, chain[-1])
                ]:
                    chain.append(following[0])
                used.update(chain)
                blocks.append(_joined(chain))
        lines = blocks
    return list(lines)


def _match(one: Line, other: Line) -> bool:
    sizes = sorted((one.box.height, other.box.height))
    return (
        sizes[0] > 0.74 * sizes[1]
        and max(abs(one.start - other.start), abs(one.end - other.end)) < BLINK
        and _together(one, other) > 0.5
    )


def _joined(chain: Sequence[Line]) -> Line:
    box = max((line.box for line in chain), key=lambda box: box.width)
    return Line(
        join_words(Word(line.text, line.start, line.end) for line in chain),
        min(line.start for line in chain),
        max(line.end for line in chain),
        box._replace(left=min(line.box.left for line in chain), right=max(line.box.right for line in chain)),
        any(line.plated for line in chain),
    )


def _is_subtitle(block: Line, around: Sequence[Line]) -> bool:
    """Subtitles are brief and follow one another, nearly always in the middle."""

    def could_be(line: Line) -> bool:
        longest = LONGEST_SUBTITLE if abs(line.box.centre - 0.5) < 0.025 else LONGEST_SUBTITLE / 2
        return line.box.top > 0.55 and line.end - line.start < longest

    if not could_be(block):
        return False
    spoken = block.text[0].islower() or re.search(r"[a-z]{2}[.,?!…]$|[。，？！]$", block.text)
    return bool(spoken) or any(
        could_be(other)
        and abs(other.box.bottom - block.box.bottom) < 1.5 * block.box.height
        and -0.6 < max(other.start - block.end, block.start - other.end) < 2.5
        for other in around
    )


def _is_banner(block: Line, shots: Sequence[Shot]) -> bool:
    """Large enough, in the lower third, and laid over the picture rather than part of the scene."""
    box = block.box
    if box.top < 0.6 or box.width < 0.14 or box.left > 0.6 or word_count(block.text) < 2 or block.end - block.start < 2:
        return False
    return not block.text[0].islower() and (block.plated or _outlasts_a_shot(block, shots))


def _outlasts_a_shot(block: Line, shots: Sequence[Shot]) -> bool:
    return any(block.start + 1 < shot.start < block.end - 1 for shot in shots)


def _leads(block: Line, rivals: Sequence[Line]) -> bool:
    """Whether it is the largest banner for most of its time, unlike a programme's label or a second line."""

    def size(line: Line) -> float:
        return line.box.height * line.box.width**0.25

    return sum(overlap(block, rival) for rival in rivals if size(rival) > size(block)) < (block.end - block.start) / 2


def _distinct(texts: Sequence[ScreenText]) -> list[ScreenText]:
    """A backdrop repeats its slogan many times over."""
    kept: list[ScreenText] = []
    latest: dict[tuple[str, str], int] = {}
    for text in texts:
        key = key_of(text.text), text.role
        if key in latest and text.start <= (earlier := kept[latest[key]]).end + BLINK:
            kept[latest[key]] = replace(earlier, end=max(earlier.end, text.end))
        elif text.end > text.start:
            latest[key] = len(kept)
            kept.append(text)
    return kept
