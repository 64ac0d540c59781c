"""Who says which words of a paragraph. The transcript, quotations and exports all go by this."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from analysis.timeline import Origin, Seconds, Word
from library.models import Paragraph

_SLACK = 1.0  # seconds by which a recognised word may lie outside its speaker's turn


class Voice(NamedTuple):
    """With no label, nobody is known, and only `since` tells one such speaker from the next."""

    label: str = ""
    role: str = ""
    since: Seconds | None = None


class Utterance(NamedTuple):
    voice: Voice
    words: list[Word]


def voice_of(word: Word, paragraph: Paragraph) -> Voice:
    middle = (word.start + word.end) / 2
    turn = min(paragraph.speakers, key=lambda turn: max(turn[1] - middle, middle - turn[2]), default=None)
    slack = _SLACK if word.origin == Origin.RECOGNISED else 0.0
    if turn is None or not turn[1] - slack <= middle <= turn[2] + slack:
        return Voice()
    label, start, _, role = turn
    return Voice(label, role) if label else Voice(since=start)


def utterances(spoken: Iterable[tuple[Paragraph, Sequence[Word]]]) -> Iterator[Utterance]:
    """Returns the given words of each paragraph, in runs by one speaker."""
    voiced = ((voice_of(word, paragraph), word) for paragraph, words in spoken for word in words)
    for voice, run in groupby(voiced, lambda pair: pair[0]):
        yield Utterance(voice, [word for _, word in run])
