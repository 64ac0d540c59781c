"""Turns each sentence's chance of opening a story into a set of cuts."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.stories.sentence_table import SILENCE, Flags, Floats, Script, around_each

# Chosen on the tuning programmes of benchmarks/stories.py.
POSSIBLE = 0.2  # the chance of a start near a sentence, from which a cut is tried
NEAR, NEARBY_SHARE = 4.5, 0.6  # seconds within which sentences pool their chances, and how much the others count
SHORTEST = 7.0  # seconds
KEPT_FROM = -0.9  # log odds
ALIKE, USUAL_LIKENESS = -3.0, 0.25  # for the cosine between the pieces on the two sides
BRIEF, BRIEF_UNDER = 0.8, 40.0  # for the logarithm of the seconds that the piece before lasts

SURE = 0.6  # a recording with no surer start than this is one story
FEWEST_WORDS = 8  # outside set phrases; less is a greeting or a jingle


def pieces_of(script: Script, opens: Floats, topics: NDArray[np.float32], stated: Flags, adverts: Flags) -> list[slice]:
    """The sentences of each story. Stated starts and the edges of breaks are cut at, whatever `opens` says."""
    fixed = stated | np.diff(adverts, prepend=adverts[0])
    fixed[0] = True
    free = ~adverts & (script.starts < script.ends[-1] - SHORTEST / 2) & np.isfinite(opens)
    for index in np.flatnonzero(fixed):
        free[_around(script, index)] = False
    chances = _pooled(script, free / (1 + np.exp(-opens)))
    chosen = fixed.copy()
    if fixed.sum() > 1 or chances.max() >= SURE:
        for index in np.argsort(-chances)[: np.count_nonzero(chances >= POSSIBLE)]:
            if free[index]:
                chosen[index], free[_around(script, index)] = True, False
    merits = np.where(fixed, np.inf, -np.log(1 / chances.clip(0.01, 0.99) - 1))  # log odds again
    return _without_scraps(script, _pruned(script, np.flatnonzero(chosen), merits, topics), adverts)


def _around(script: Script, index: np.intp) -> slice:
    return script.starting(script.starts[index] - SHORTEST, script.starts[index] + SHORTEST)


def _pooled(script: Script, chances: Floats) -> Floats:
    """Doubt between "Welcome back." and the sentence after it is no doubt that a story starts there."""
    running = np.append(0, chances.cumsum())
    first, last = (np.searchsorted(script.starts, script.starts + reach) for reach in (-NEAR, NEAR))
    return chances + NEARBY_SHARE * (running[last] - running[first] - chances)


def _pruned(script: Script, firsts: NDArray[np.intp], merits: Floats, topics: NDArray[np.float32]) -> list[int]:
    """Drops, weakest first, the doubtful cuts that leave a brief piece or part two pieces on one subject."""
    # In a round of short items, a short one is nothing unusual.
    lengths = np.diff(script.starts[firsts], append=script.ends[-1])
    usual = np.clip(np.median(around_each(lengths, 7), axis=1), SHORTEST, BRIEF_UNDER)
    while len(firsts) > 1:
        sums = np.add.reduceat(topics, firsts)
        norms = np.linalg.norm(sums[:-1], axis=1) * np.linalg.norm(sums[1:], axis=1)
        likeness = np.where(norms > 0, (sums[:-1] * sums[1:]).sum(axis=1) / np.maximum(norms, 1e-9), USUAL_LIKENESS)
        brevity = np.log(np.clip(np.diff(script.starts[firsts]) / usual[:-1], 0.1, 1))
        worth = merits[firsts[1:]] + ALIKE * (likeness - USUAL_LIKENESS) + BRIEF * brevity
        beside = np.pad(worth, 1, constant_values=np.inf)
        weak = (worth < KEPT_FROM) & (worth < beside[:-2]) & (worth <= beside[2:])
        if not weak.any():
            break
        firsts, usual = (each[np.append(True, ~weak)] for each in (firsts, usual))
    return firsts.tolist()


def _without_scraps(script: Script, firsts: list[int], adverts: Flags) -> list[slice]:
    """A greeting joins the story after it, and any other scrap the one before."""
    content = script.lengths * ~script.formulas
    pieces: list[slice] = []
    waiting = None
    for first, last in pairwise([*firsts, len(script)]):
        piece = slice(first if waiting is None else waiting, last)
        waiting = None
        opening = adverts[first - 1] or script.pauses[first] > SILENCE or script.cues["welcomes"][piece].any()
        followed = last < len(script) and script.pauses[last] <= SILENCE and not adverts[last]
        if content[piece].sum() >= FEWEST_WORDS or (adverts[first] and pieces and not adverts[first - 1]):
            pieces.append(piece)
        elif (opening and followed) or (not pieces and last < len(script)):
            waiting = piece.start
        else:
            pieces[-1:] = [slice(pieces[-1].start if pieces else 0, last)]
    return pieces
