"""Gives each story its kind. Adverts and teasers are hidden from search, so both need clear evidence."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from analysis.stories.cue_phrases import CUES
from analysis.stories.script import Flags, Floats, Script
from analysis.stories.subjects import subject_of
from analysis.timeline import StoryKind
from analysis.viterbi import likeliest_path

# Chosen on the tuning programmes of benchmarks/adverts.py.
ADVERT_FROM = -1.5  # log odds
CHANGE, CHANGE_AT_CUE, CHANGE_AT_SILENCE = 8.0, 4.0, 0.5  # log odds, to go into or out of a break
SILENCE = 8.0  # seconds
SHORTEST_BREAK, LONGEST_BREAK = 12.0, 300.0  # seconds
SURELY_ADVERT = 0.0  # log odds, asked of a run too long for a break: it may hold a cookery or shopping item

LONGEST_TEASER, LONGEST_TEASED_ITEM, SHORTEST_ITEM = 40.0, 20.0, 14.0  # seconds


def in_adverts(script: Script, advert: Floats) -> Flags:
    """Smooths each sentence's log odds into breaks, which open and close most easily at a silence or a cue."""
    announces = script.cues["leaves"] | script.cues["teases"]
    cued = (script.pauses > 2) | script.cues["welcomes"] | np.roll(announces, 1)
    costs = np.select([script.pauses > SILENCE, cued], [CHANGE_AT_SILENCE, CHANGE_AT_CUE], CHANGE)

    def smoothed(part: slice, threshold: float) -> Flags:
        gains = np.clip(advert[part] - threshold, -4, 3) * np.clip(script.lengths[part] / 10, 0.4, 1)
        return likeliest_path(np.column_stack([np.zeros_like(gains), gains]), costs[part]).astype(bool)

    flags = smoothed(slice(None), ADVERT_FROM)
    for first, last in _runs(flags):
        if script.ends[last - 1] - script.starts[first] > LONGEST_BREAK:
            flags[first:last] = smoothed(slice(first, last), SURELY_ADVERT)
    for first, last in _runs(flags):
        among_speech = max(script.pauses[first], script.pauses[last % len(script)]) < SILENCE
        if among_speech and script.ends[last - 1] - script.starts[first] < SHORTEST_BREAK:
            flags[first:last] = False
        elif script.pauses[first] < SILENCE:
            # Teasers sell too, but whatever still announces the break is not yet part of it.
            opening = range(first, min(last, script.starting(0, script.starts[first] + LONGEST_TEASED_ITEM).stop))
            unbroken = takewhile(lambda index: script.pauses[index] < SILENCE, opening)
            flags[first : max((index + 1 for index in unbroken if announces[index]), default=first)] = False
    return flags


def _runs(flags: Flags) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def kinds_of(script: Script, pieces: Sequence[slice], adverts: Flags) -> list[StoryKind]:
    """`pieces` are the sentences of each story."""
    if script.language != "en":
        return [StoryKind.NEWS] * len(pieces)
    kinds = [StoryKind.COMMERCIAL if adverts[piece].mean() > 0.5 else _subject(script, piece) for piece in pieces]
    if len(pieces) > 1:
        for number in _teasers(script, pieces, kinds):
            kinds[number] = StoryKind.TEASER
    return kinds


def _teasers(script: Script, pieces: Sequence[slice], kinds: Sequence[StoryKind]) -> list[int]:
    """Short pieces that promise a story, and the items of such a list that lie between the promise and a break."""
    teasers: list[int] = []
    listed: list[int] | None = None
    for number, piece in enumerate(pieces):
        seconds = script.ends[piece.stop - 1] - script.starts[piece.start]
        before_break = StoryKind.COMMERCIAL in kinds[number + 1 : number + 3]
        goes_on = any(words[:2] == ["but", "first"] for words in script.tokens[piece])
        if kinds[number] == StoryKind.COMMERCIAL or script.pauses[piece.start] > 30:
            teasers += listed or []
            listed = None
        if kinds[number] == StoryKind.COMMERCIAL or goes_on:
            listed = None
        elif seconds <= _longest_as_teaser(script, piece, before_break):
            teasers += [*(listed or []), number]
            listed = []
        elif listed is not None and len(listed) < 2 and seconds <= SHORTEST_ITEM:
            listed.append(number)
        else:
            listed = None
    return teasers


def _longest_as_teaser(script: Script, piece: slice, before_break: bool) -> float:
    """The weaker the promise, the shorter a piece must be to count as nothing more."""
    teases = piece.start + np.flatnonzero(script.cues["teases"][piece])
    if not teases.size:
        return LONGEST_TEASED_ITEM if before_break and script.tokens[piece.start][:1] == ["plus"] else -1.0
    if script.formulas[piece.start : teases[0]].all():
        return LONGEST_TEASER
    # "Coming up, ..." is about what follows it, so what went before was news.
    if CUES["teases"].match(" ".join(script.tokens[teases[0]])):
        return SHORTEST_ITEM
    return LONGEST_TEASED_ITEM if before_break else SHORTEST_ITEM


def _subject(script: Script, piece: slice) -> StoryKind:
    return StoryKind.OTHER if script.formulas[piece].all() else subject_of(script.tokens[piece])
