"""Keeps adverts' characters from being taken for a programme's speakers."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from analysis.timeline import Segment, StoryKind, Timed, Turn, Voices

SHORTEST_TURN = 0.05  # seconds; what is left of a turn by rounding is shorter


def without_adverts(voices: Voices, segments: Iterable[Segment]) -> Voices:
    """An advert's characters are not speakers, so no guess holds there, nor a turn that was only read."""
    doubted = {each.number for each in voices.speakers if voices.partial or each.basis == "inferred"}
    turns = voices.turns
    for advert in (segment for segment in segments if doubted and segment.kind == StoryKind.COMMERCIAL):
        turns = cut_out(turns, advert, doubted)
    return replace(voices, turns=turns)


def cut_out(turns: Sequence[Turn], span: Timed, speakers: Container[int]) -> list[Turn]:
    """Cuts a span out of these speakers' turns."""
    kept = []
    for turn in turns:
        if turn.speaker in speakers and turn.start < span.end and turn.end > span.start:
            parts = turn._replace(end=span.start), turn._replace(start=span.end)
            kept += [part for part in parts if part.end - part.start > SHORTEST_TURN]
        else:
            kept.append(turn)
    return kept
