"""Cuts a recording into stories."""

from itertools import pairwise

from analysis.timeline import Evidence, Segment


def segment(evidence: Evidence) -> list[Segment]:
    """The stories, in order, covering the evidence's span."""
    start, end = evidence.span
    stated = {mark.at for mark in evidence.transcript.marks if mark.kind == "story"}
    stated |= {text.start for text in evidence.pictures.screen_text if text.role == "headline"}
    edges = [start, *sorted(at for at in stated if start + 5 < at < end - 5), end]
    return [Segment(*pair) for pair in pairwise(edges)]
