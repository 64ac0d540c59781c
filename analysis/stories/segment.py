"""Cuts a recording into stories, from whatever evidence it has."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit

from analysis.stories import signs
from analysis.stories.kinds import in_adverts, kinds_of
from analysis.stories.paragraphs import between
from analysis.stories.reading import Weights, read, shipped_weights
from analysis.stories.script import Flags, Floats, Script
from analysis.timeline import Evidence, Seconds, Segment, StoryKind

# Chosen on the tuning programmes of benchmarks/stories.py.
LIKELY = 0.28  # the chance of a start near a sentence, from which it is cut
NEAR, NEARBY_SHARE = 4.5, 0.6  # seconds within which sentences pool their chances, and how much the others count
SHORTEST = 7.0  # seconds

LIKELY_IN_A_CLIP = 0.6  # a recording with no surer start than this is one story
FEWEST_WORDS = 8  # outside set phrases; less is a greeting or a jingle
LONG_SILENCE = 60.0  # seconds; between two stories, a longer one belongs to neither


def segment(evidence: Evidence, weights: Weights | None = None) -> list[Segment]:
    """The stories, in order, covering the evidence's span."""
    script = Script(evidence.during(*evidence.span).transcript, evidence.timed)
    if len(script) < 2:
        return [Segment(*evidence.span)]
    reading = read(script, weights or shipped_weights())
    stated = signs.marked(script, evidence, "story")
    adverts = np.zeros(len(script), bool)
    if evidence.timed:
        adverts = in_adverts(script, signs.weighed_adverts(reading.advert, script, evidence)) & ~stated
    opens = signs.weighed_starts(reading.opens, script, evidence)
    pieces = _without_scraps(script, _first_sentences(script, opens, stated, adverts), adverts)
    return list(_segments(script, pieces, kinds_of(script, pieces, adverts), evidence))


def _first_sentences(script: Script, opens: Floats, stated: Flags, adverts: Flags) -> list[int]:
    """Stated starts and the edges of breaks, and then the likeliest starts that are not too close to any other."""
    chosen = stated | np.diff(adverts, prepend=adverts[0])
    chosen[0] = True
    free = ~adverts & (script.starts < script.ends[-1] - SHORTEST / 2)
    for index in np.flatnonzero(chosen):
        free[script.starting(script.starts[index] - SHORTEST, script.starts[index] + SHORTEST)] = False
    chances = expit(opens) * free
    running = np.append(0, chances.cumsum())
    nearby = running[np.searchsorted(script.starts, script.starts + NEAR)]
    nearby -= running[np.searchsorted(script.starts, script.starts - NEAR)]
    pooled = (chances + NEARBY_SHARE * (nearby - chances)) * np.isfinite(opens)
    if chosen.sum() > 1 or pooled.max() >= LIKELY_IN_A_CLIP:
        for index in np.argsort(-pooled)[: np.count_nonzero(pooled >= LIKELY)]:
            if free[index]:
                chosen[index] = True
                free[script.starting(script.starts[index] - SHORTEST, script.starts[index] + SHORTEST)] = False
    return np.flatnonzero(chosen).tolist()


def _without_scraps(script: Script, firsts: Sequence[int], adverts: Flags) -> list[slice]:
    """A greeting joins the story after it, and any other scrap the one before."""
    content = script.lengths * ~script.formulas
    pieces: list[slice] = []
    waiting = None
    for first, last in pairwise([*firsts, len(script)]):
        piece = slice(first if waiting is None else waiting, last)
        waiting = None
        if content[piece].sum() >= FEWEST_WORDS:
            pieces.append(piece)
            continue
        opening = not pieces or adverts[first - 1] or script.pauses[first] > 10 or script.cues["welcomes"][piece].any()
        if last < len(script) and (not pieces or (opening and script.pauses[last] <= 10 and not adverts[last])):
            waiting = piece.start
        else:
            pieces[-1:] = [slice(pieces[-1].start if pieces else 0, last)]
    return pieces


def _segments(
    script: Script, pieces: Sequence[slice], kinds: Sequence[StoryKind], evidence: Evidence
) -> Iterator[Segment]:
    cuts = [shot.start for shot in evidence.pictures.shots]
    start = evidence.span.start
    for following, (kind, next_kind) in zip(pieces[1:], pairwise(kinds), strict=True):
        if kind == next_kind == StoryKind.COMMERCIAL:
            continue
        last, first = script.sentences[following.start - 1][-1], script.sentences[following.start][0]
        in_pause = between(cuts, max(last.end, first.start - 3), first.start)
        edge: Seconds = in_pause[-1] if in_pause else first.start
        if edge <= start:
            continue
        if script.pauses[following.start] > LONG_SILENCE and evidence.timed and kind != StoryKind.COMMERCIAL:
            yield Segment(start, last.end + 2, kind)
            start, kind = last.end + 2, StoryKind.OTHER
        yield Segment(start, edge, kind)
        start = edge
    yield Segment(start, evidence.span.end, kinds[-1])
