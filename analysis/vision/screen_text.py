"""Turns the lines read from the screen into headlines, names and other text."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from analysis.timeline import ScreenText, Seconds, Shot, overlap
from analysis.vision.furniture import is_standing_label, is_ticker, without_furniture
from analysis.vision.layout import BLINK, Screen, blocks, lies_after, lies_under, showings, together
from analysis.vision.lines import Line
from analysis.vision.names import name_in
from analysis.vision.wording import key_of, word_count

LONGEST_SUBTITLE = 7.5
SHORTEST_NAME, LONGEST_NAME = 1.4, 120.0  # one that stays longer is the programme's
LOWER_THIRD = 0.6

Role = Literal["headline", "name", "other"]


def screen_text(lines: Sequence[Line], shots: Sequence[Shot]) -> list[ScreenText]:
    """In order of appearance, then in reading order."""
    duration = shots[-1].end if shots else 0.0
    shown = showings(lines)
    name_banners = dict(_name_banners(shown))
    others = blocks(without_furniture([line for line in shown if line not in name_banners], duration))
    texts = [part for parts in name_banners.values() for part in parts]
    texts += _with_roles(others, [shot.start for shot in shots], duration)
    texts.sort(key=lambda pair: (pair[0].start, round(pair[0].box.bottom * 30), pair[0].box.left))
    return _distinct(
        [ScreenText(line.text, round(line.start, 2), min(round(line.end, 2), duration), role) for line, role in texts]
    )


def _name_banners(lines: Sequence[Line]) -> Iterator[tuple[Line, list[tuple[Line, Role]]]]:
    """Each line of a name banner, with its parts: the name alone, and what is said of its bearer."""
    screen, titles = Screen(lines), set()
    for line in sorted(lines, key=lambda line: (line.box.top, line.box.left)):
        if line in titles or line.box.top < 0.5 or not SHORTEST_NAME < line.seconds < LONGEST_NAME:
            continue
        beside = [other for other in screen.around(line) if _describes(other, line)]
        if found := name_in(line.text, " ".join(other.text for other in beside)):
            name, rest = (replace(line, text=text) for text in found)
            yield line, [(name, "name"), (rest, "other")]
            titles.update(beside)
            for title in beside:
                yield title, [(title, "other")]


def _describes(line: Line, name: Line) -> bool:
    """Whether a line is where the job title of a name would be."""
    placed = lies_under(line.box, name.box) or lies_after(line.box, name.box)
    return placed and line.size < 1.15 * name.size and together(line, name) > 0.4


def _with_roles(texts: Sequence[Line], cuts: Sequence[Seconds], duration: Seconds) -> Iterator[tuple[Line, Role]]:
    screen, banners = Screen(texts), []
    for block in texts:
        around = screen.around(block)
        outlasted = bisect(cuts, block.end - 1) - bisect(cuts, block.start + 1)
        if _is_subtitle(block, around):
            yield block, "other"
        elif is_ticker(block, around) or is_standing_label(block, around, outlasted, duration):
            continue
        elif _is_banner(block, outlasted):
            banners.append(block)
        else:
            yield block, "other"
    rivals = Screen(banners)
    yield from ((banner, "headline" if _leads(banner, rivals.around(banner)) else "other") for banner in banners)


def _is_subtitle(block: Line, around: Sequence[Line]) -> bool:
    """Subtitles are brief, nearly always in the middle, and read as speech or follow one another."""

    def is_centred(line: Line) -> bool:
        return abs(line.box.centre - 0.5) < 0.025

    def could_be(line: Line) -> bool:
        return line.box.top > 0.55 and line.seconds < (LONGEST_SUBTITLE if is_centred(line) else 2.9)

    spoken = block.text[0].islower() or re.search(r"[a-z]{2}[.,!…]$|[。，！]$", block.text)
    if spoken and is_centred(block) and block.box.top > 0.55:
        return True
    return could_be(block) and any(
        could_be(other)
        and 0.7 * block.size < other.size < block.size / 0.7
        and abs(other.box.bottom - block.box.bottom) < 1.5 * block.box.height
        and -0.6 < max(other.start - block.end, block.start - other.end) < 4
        for other in around
    )


def _is_banner(block: Line, cuts: int) -> bool:
    """Large enough, in the lower third, and laid over the picture rather than part of the scene."""
    box = block.box
    placed = LOWER_THIRD < box.top < 0.91 and box.left < 0.6 and box.width > 0.14
    laid_over = block.plated or cuts > 0 or (box.width > 0.3 and block.seconds > LONGEST_SUBTITLE)
    worded = word_count(block.text) >= 2 and not block.text.split()[0].islower()
    return placed and laid_over and worded and block.seconds >= 2


def _leads(banner: Line, rivals: Sequence[Line]) -> bool:
    """Whether it is the largest banner for most of its time, unlike a label above it or a second line below."""

    def weight(line: Line) -> float:
        return line.size * line.box.width**0.25

    return sum(overlap(banner, rival) for rival in rivals if weight(rival) > weight(banner)) < banner.seconds / 2


def _distinct(texts: Sequence[ScreenText]) -> list[ScreenText]:
    """A backdrop repeats its slogan many times over."""
    kept: list[ScreenText] = []
    latest: dict[tuple[str, str], int] = {}
    for text in texts:
        key = key_of(text.text), text.role
        if key in latest and text.start <= (earlier := kept[latest[key]]).end + BLINK:
            kept[latest[key]] = replace(earlier, end=max(earlier.end, text.end))
        elif text.text and text.end > text.start:
            latest[key] = len(kept)
            kept.append(text)
    return kept
