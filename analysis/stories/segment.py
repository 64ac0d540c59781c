"""Cuts a recording into stories, from whatever evidence it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from analysis.stories import signs
from analysis.stories.cuts import SHORTEST, pieces_of
from analysis.stories.kinds import LONGEST_BREAK, in_adverts, kinds_of
from analysis.stories.paragraphs import between
from analysis.stories.reading import Weights, read, shipped_weights
from analysis.stories.script import Script
from analysis.timeline import Evidence, Seconds, Segment, StoryKind

LONG_SILENCE = 60.0  # seconds; between two stories, a longer one belongs to neither
LEAD_IN, LEAD_OUT = 3.0, 2.0  # seconds by which a story may start before its words, and goes on after them


def segment(evidence: Evidence, weights: Weights | None = None) -> list[Segment]:
    """The stories, in order, covering the evidence's span."""
    script = Script(evidence.during(*evidence.span).transcript, evidence.timed)
    if len(script) < 2:
        return _by_banners(evidence)
    reading = read(script, weights or shipped_weights())
    stated = signs.marked(script, evidence, "story")
    adverts = np.zeros(len(script), bool)
    if evidence.timed:
        adverts = in_adverts(script, signs.weighed_adverts(reading.advert, script, evidence)) & ~stated
    pieces = pieces_of(script, signs.weighed_starts(reading.opens, script, evidence), reading.topics, stated, adverts)
    return list(_on_the_clock(script, pieces, kinds_of(script, pieces, adverts), evidence))


def _by_banners(evidence: Evidence) -> list[Segment]:
    """For pictures without words."""
    edges = [evidence.span.start]
    for _, banner in signs.new_headlines(evidence.pictures):
        if edges[-1] + SHORTEST <= banner.start <= evidence.span.end - SHORTEST:
            edges.append(banner.start)
    return [Segment(*span) for span in pairwise([*edges, evidence.span.end])]


def _on_the_clock(
    script: Script, pieces: Sequence[slice], kinds: Sequence[StoryKind], evidence: Evidence
) -> Iterator[Segment]:
    """A story starts at its first word, or on a cut just before. A whole break is one segment."""
    cuts = [shot.start for shot in evidence.pictures.shots]
    start = evidence.span.start
    for following, (kind, next_kind) in zip(pieces[1:], pairwise(kinds), strict=True):
        last, first = script.sentences[following.start - 1][-1], script.sentences[following.start][0]
        in_pause = between(cuts, max(last.end, last.start + 0.01, first.start - LEAD_IN), first.start)
        edge = in_pause[-1] if in_pause else first.start
        silence = (first.start - last.end) * evidence.timed
        if edge > start and not (kind == next_kind == StoryKind.COMMERCIAL and silence <= LONGEST_BREAK):
            yield from _with_silence_apart(Segment(start, edge, kind), last.end, silence)
            start = edge
    end, last = evidence.span.end, script.sentences[-1][-1]
    # Pictures often run on after the last word, and belong to the last story. A break does not run on for long.
    silence = (end - last.end) * (kinds[-1] == StoryKind.COMMERCIAL)
    yield from _with_silence_apart(Segment(start, end, kinds[-1]), last.end, silence)


def _with_silence_apart(story: Segment, last_word: Seconds, silence: Seconds) -> list[Segment]:
    """Silence after an advert is more adverts, without captions, for as long as a break may last."""
    if silence <= (LONGEST_BREAK if story.kind == StoryKind.COMMERCIAL else LONG_SILENCE):
        return [story]
    return [replace(story, end=last_word + LEAD_OUT), Segment(last_word + LEAD_OUT, story.end, StoryKind.OTHER)]
