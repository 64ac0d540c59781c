"""Finds a name among words, also where it is only part of one, and works out how they read with its new spelling."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import category

from analysis.text.sentences import words_of
from analysis.timeline import Word, join_words, letters

# Dashes, slashes and ellipses part a word, and so do a possessive and an elided article, as in "d'Obama".
# Other apostrophes do not: "Don" is not in "don't".
_JOINT = re.compile(r"[-‐‑‒–—/…]|\.\.+|(?<=\b[dl])['’]|(?=['’][sS]\b)")


class _Part(NamedTuple):
    """A word, or a part of one, without the punctuation around it."""

    letters: str
    start: int
    end: int


class _Substitution(NamedTuple):
    start: int
    end: int
    text: str


def _parts(text: str) -> list[_Part]:
    parts = []
    for word in words_of(text):
        joints = (edge for joint in _JOINT.finditer(word.text) for edge in joint.span())
        edges = [int(word.start), *(int(word.start) + edge for edge in joints), int(word.end)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if inside := [at for at in range(start, end) if category(text[at])[0] in "LMN"]:
                parts.append(_Part(letters(text[start:end]), inside[0], inside[-1] + 1))
    return parts


class Respelling:
    def __init__(self, phrase: str, replacement: str) -> None:
        own, self._new = _parts(phrase), _parts(replacement)
        self.wanted = [part.letters for part in own]
        self._opening, self._closing = (phrase[: own[0].start], phrase[own[-1].end :]) if own else ("", "")
        self._replacement = replacement

    def applied_to(self, text: str) -> str:
        return _substituted(text, 0, len(text), list(self._substitutions(text)))

    def runs_in(self, words: Sequence[Word]) -> Iterator[tuple[slice, str]]:
        """Yields each run of words that has the phrase, and how it would read. No two runs share a word."""
        text = join_words(words)
        starts, reached = [], 0
        for word in words:
            starts.append(text.index(word.text, reached))
            reached = starts[-1] + len(word.text)
        runs: list[tuple[slice, list[_Substitution]]] = []
        for each in self._substitutions(text):
            first, stop = bisect_right(starts, each.start) - 1, bisect_right(starts, each.end - 1)
            earlier, substitutions = runs.pop() if runs and runs[-1][0].stop > first else (slice(first, stop), [])
            runs.append((slice(earlier.start, stop), [*substitutions, each]))
        for run, substitutions in runs:
            start = starts[run.start]
            yield run, _substituted(text, start, start + len(join_words(words[run])), substitutions)

    def _substitutions(self, text: str) -> Iterator[_Substitution]:
        parts, reached = _parts(text), 0
        spelt = [part.letters for part in parts]
        for first in range(len(parts)):
            stop = first + len(self.wanted)
            if first < reached or spelt[first:stop] != self.wanted:
                continue
            start, end, reached = parts[first].start, parts[stop - 1].end, stop
            start -= len(self._opening) * text.endswith(self._opening, 0, start)
            end += len(self._closing) * text.startswith(self._closing, end)
            new = self._what_is_lacking(text, parts, first, stop)
            # A full stop that ends both an abbreviation and its sentence is written once.
            yield _Substitution(start, end, new.removesuffix(".") if text.startswith(".", end) else new)

    def _what_is_lacking(self, text: str, parts: list[_Part], first: int, stop: int) -> str:
        """Returns the replacement without those of its first and last words that stand beside the phrase already."""
        new, replacement = self._new, self._replacement
        spelt = [part.letters for part in new]

        def stands_before(count: int) -> bool:
            return (
                count <= first
                and self.wanted[:count] != spelt[:count]
                and _alike(
                    text[parts[first - count].start : parts[first].start], replacement[new[0].start : new[count].start]
                )
            )

        def stands_after(count: int) -> bool:
            return (
                stop + count <= len(parts)
                and self.wanted[-count:] != spelt[-count:]
                and _alike(
                    text[parts[stop - 1].end : parts[stop + count - 1].end],
                    replacement[new[-count - 1].end : new[-1].end],
                )
            )

        before = max(filter(stands_before, range(1, len(new))), default=0)
        after = max(filter(stands_after, range(1, len(new) - before)), default=0)
        return replacement[new[before].start if before else 0 : new[-after - 1].end if after else None]


def _alike(one: str, other: str) -> bool:
    return one.casefold().replace("-", " ") == other.casefold().replace("-", " ")


def _substituted(text: str, start: int, end: int, substitutions: Sequence[_Substitution]) -> str:
    pieces = []
    for each in substitutions:
        pieces += [text[start : each.start], each.text]
        start = each.end
    return "".join([*pieces, text[start:end]])
