"""Turns what the screen showed, cue after cue, into what was written once: roll-up captions repeat their lines."""

import html
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from analysis.captions.formats import seconds_of
from analysis.text.decoding import printable
from analysis.timeline import Passage, Seconds

VOICE = "\x02{}\x03"
"""How a voice that the format names stands in the text."""

STILL_ON_SCREEN = 1.0  # seconds between two cues, above which the same words were said again
_MARKUP = re.compile(
    r"<(?P<time>(?:\d+:)?\d\d:\d\d[.,]\d+)>|<v(?:\.[^\s<>]*)?[ \t]+(?P<voice>[^<>\n]{1,100})>|(?P<break><br ?/?>)"
    r"|<rt>[^<>]*(?:</rt>)?|</?[A-Za-z][^<>\n]{0,200}>",
    re.IGNORECASE,
)


class Screen(NamedTuple):
    text: str  # plain, a line a row
    start: Seconds
    end: Seconds
    times: list[tuple[int, Seconds]]  # when the text from an offset on appeared, where the format says so
    voices: list[tuple[int, str]]


def written_once(cues: Iterable[Passage]) -> list[Passage]:
    """Plain runs of text in order of time, which join up with nothing between them."""
    screens = [screen for screen in map(_screen, sorted(cues, key=lambda cue: cue.start)) if screen.text]
    repeats = [0, *map(_repeated, screens, screens[1:])]
    rolls = [0 < repeat < len(screen.text) for screen, repeat in zip(screens, repeats, strict=False)]
    runs: list[Passage] = []
    for index, screen in enumerate(screens):
        # One short repeat among captions that do not roll was said twice: "No." "No."
        rolling = sum(rolls[max(0, index - 2) : index + 3]) > rolls[index] or bool(screen.times)
        together = index > 0 and screen.start - screens[index - 1].end <= STILL_ON_SCREEN
        doubled = index > 0 and screen.start == screens[index - 1].start
        whole_phrase = together and len(screen.text[: repeats[index]].split()) >= 3
        gains_a_row = together and rolls[index] and screen.text[repeats[index]] == "\n"
        skipped = repeats[index] if rolling or whole_phrase or doubled or gains_a_row else 0
        if together and not skipped:
            screen = _without_standing_rows(screen, screens[index - 1])
        if skipped == len(screen.text):
            runs[-1] = runs[-1]._replace(end=max(runs[-1].end, screen.end))
            continue
        if skipped and screen.text[skipped] != "\n":
            runs[-1] = runs[-1]._replace(text=runs[-1].text.removesuffix("\n"))
        runs += _runs(screen, skipped)
    return runs


def _screen(cue: Passage) -> Screen:
    text, times, voices, done = "", [], [], 0
    for tag in _MARKUP.finditer(cue.text):
        text = _extended(text, cue.text[done : tag.start()] + ("\n" if tag["break"] else ""))
        done = tag.end()
        if tag["time"]:
            times.append((len(text), seconds_of(tag["time"])))
        elif tag["voice"]:
            voices.append((len(text), _extended("", tag["voice"]).strip()))
    return Screen(_extended(text, cue.text[done:]).rstrip(), cue.start, cue.end, times, voices)


def _extended(text: str, markup: str) -> str:
    plain = re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", printable(_unescaped(markup)).replace("█", ""))
    if text.endswith(" ") and plain.startswith("\n"):
        return text[:-1] + plain
    return text + (plain.lstrip() if not text or text[-1].isspace() else plain)


def _unescaped(markup: str) -> str:
    """Only whole entities: `html.unescape` would find a "©" in "print&copy"."""
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), markup)


def _repeated(before: Screen, after: Screen) -> int:
    """How many characters at the top of a screen were already on the one before."""
    rows = before.text.split("\n")[-15:]
    tails = ("\n".join(rows[first:]) for first in range(len(rows)))
    top_stands = len(rows[0].split()) >= 3 and after.text.startswith(f"{rows[0]}\n")  # paint-on, rewriting a lower row
    return next((len(tail) for tail in tails if after.text.startswith(tail)), len(rows[0]) if top_stands else 0)


def _without_standing_rows(screen: Screen, before: Screen) -> Screen:
    """Paint-on captions rewrite the top row while the rows below still stand."""
    top, _, below = screen.text.partition("\n")
    return screen._replace(text=top) if len(below.split()) >= 3 and before.text.endswith(f"\n{below}") else screen


def _runs(screen: Screen, skipped: int) -> list[Passage]:
    text = screen.text + "\n"
    starts = {skipped: screen.start}
    starts |= {offset: at for offset, at in screen.times if skipped <= offset < len(screen.text) and at >= screen.start}
    edges = [*starts, len(text)]
    runs = []
    for first, last in pairwise(edges):
        run = text[first:last]
        for offset, name in reversed(screen.voices):
            if first <= offset < last:
                run = run[: offset - first] + VOICE.format(name) + run[offset - first :]
        runs.append(Passage(run, starts[first], starts.get(last, screen.end)))
    return runs
