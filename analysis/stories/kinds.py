"""Gives each story its kind. Adverts and teasers are hidden from search, so both need clear evidence."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from analysis.stories.sentence_table import Flags, Floats, SentenceTable
from analysis.stories.subjects import subject_kind
from analysis.stories.teasers import LONGEST_TEASED_ITEM, teasers_among
from analysis.timeline import StoryKind
from analysis.viterbi import viterbi_path

# Chosen on the tuning programmes of benchmarks/adverts.py.
ADVERT_FROM = -1.5  # log odds
CHANGE = 8.0  # log odds, to go into or out of a break
CHANGE_AT_CUE = 4.0  # log odds, to do so at a cue
CHANGE_AT_SEAM = 0.5  # log odds, to do so at a seam
SEAM_SILENCE = 8.0  # seconds
SHORTEST_BREAK = 12.0  # seconds
LONGEST_BREAK = 300.0  # seconds
SURELY_ADVERT = 0.0  # log odds, asked of a run too long for a break: it may hold a cookery or shopping item


def in_adverts(sentences: SentenceTable, advert: Floats, case_changes: Flags) -> Flags:
    """Smooths each sentence's log odds into breaks by Viterbi decoding.

    Breaks open and close most easily at a seam or a cue.

    A seam is a silence, or a sentence at which the captions change case.
    """
    announces = sentences.cues["leaves"] | sentences.cues["teases"]
    cued = (sentences.pauses > 2) | sentences.cues["welcomes"] | np.roll(announces, 1)
    seams = (sentences.pauses > SEAM_SILENCE) | case_changes
    costs = np.select([seams, cued], [CHANGE_AT_SEAM, CHANGE_AT_CUE], CHANGE)

    def smoothed(part: slice, threshold: float) -> Flags:
        gains = np.clip(advert[part] - threshold, -4, 3) * np.clip(sentences.lengths[part] / 10, 0.4, 1)
        return viterbi_path(np.column_stack([np.zeros_like(gains), gains]), costs[part]).astype(bool)

    flags = smoothed(slice(None), ADVERT_FROM)
    for first, last in _runs(flags):
        if sentences.ends[last - 1] - sentences.starts[first] > LONGEST_BREAK:
            flags[first:last] = smoothed(slice(first, last), SURELY_ADVERT)
    for first, last in _runs(flags):
        among_speech = not (seams[first] or seams[last % len(sentences)])
        if among_speech and sentences.ends[last - 1] - sentences.starts[first] < SHORTEST_BREAK:
            flags[first:last] = False
        elif not seams[first]:
            # Teasers sell too, but whatever still announces the break is not yet part of it.
            opening = range(first, min(last, sentences.starting(0, sentences.starts[first] + LONGEST_TEASED_ITEM).stop))
            unbroken = takewhile(lambda index: not seams[index], opening)
            flags[first : max((index + 1 for index in unbroken if announces[index]), default=first)] = False
    return flags


def _runs(flags: Flags) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def kinds_of(sentences: SentenceTable, pieces: Sequence[slice], adverts: Flags) -> list[StoryKind]:
    """Returns the kind of each story. `pieces` are the sentences of each."""
    if sentences.language != "en":
        return [StoryKind.NEWS] * len(pieces)
    kinds = [StoryKind.COMMERCIAL if adverts[piece].mean() > 0.5 else _subject(sentences, piece) for piece in pieces]
    if len(pieces) > 1:
        for number in teasers_among(sentences, pieces, [kind == StoryKind.COMMERCIAL for kind in kinds]):
            kinds[number] = StoryKind.TEASER
    return kinds


def _subject(sentences: SentenceTable, piece: slice) -> StoryKind:
    return StoryKind.OTHER if sentences.formulas[piece].all() else subject_kind(sentences.tokens[piece])
