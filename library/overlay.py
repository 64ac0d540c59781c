"""Lays people's edits over computed results. An edit is anchored in time, so it also fits a later analysis."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from analysis.text.sentences import words_of
from analysis.timeline import (
    EDITORIAL_KINDS,
    Origin,
    Seconds,
    Segment,
    Span,
    Speaker,
    StoryKind,
    Turn,
    Voices,
    Word,
    overlap,
)
from library.anchors import place_of
from library.models import Edit

SAME_BOUNDARY = 3.0  # seconds within which a computed boundary is the one that a person meant


def of_kind(edits: Iterable[Edit], *kinds: str) -> list[Edit]:
    return [edit for edit in edits if edit.kind in kinds]


def corrected(words: Sequence[Word], edits: Iterable[Edit]) -> list[Word]:
    result = list(words)
    for edit in of_kind(edits, Edit.Kind.WORDS):
        if place := place_of(edit, result):
            result[place] = _timed_like(edit, result[place], _room(edit, result, place))
    return result


def _room(edit: Edit, words: Sequence[Word], place: slice) -> Span:
    """The span of the words that are replaced or, in a gap, the edit's own, kept between its neighbours."""
    if old := words[place]:
        return Span(old[0].start, old[-1].end)
    earliest = words[place.start - 1].end if place.start else 0.0
    latest = max(earliest, words[place.start].start) if place.start < len(words) else inf
    return Span(*(min(max(at, earliest), latest) for at in (edit.start, edit.end)))


def _timed_like(edit: Edit, old: Sequence[Word], room: Span) -> list[Word]:
    """The new words keep the old ones' times when they are as many, and otherwise share their span by length."""
    new = words_of(edit.value, Origin.CORRECTED)
    if len(new) == len(old):
        return [
            was if was.text == word.text else word._replace(start=was.start, end=was.end)
            for word, was in zip(new, old, strict=True)
        ]
    start, end = room
    scale = (end - start) / max(1, len(edit.value))
    return [
        word._replace(start=round(start + word.start * scale, 3), end=round(start + word.end * scale, 3))
        for word in new
    ]


def recut(segments: Sequence[Segment], edits: Iterable[Edit], timed: bool = True) -> list[Segment]:
    """Splits, merges and kinds, in the order in which they were made."""
    edits = list(edits)
    first, last = segments[0].start, segments[-1].end
    near = SAME_BOUNDARY if timed else 0
    computed, chosen = {segment.start for segment in segments[1:]}, set[Seconds]()
    for edit in of_kind(edits, Edit.Kind.SPLIT, Edit.Kind.MERGE):
        if edit.kind == Edit.Kind.SPLIT and first < edit.start < last:
            computed = {at for at in computed if abs(at - edit.start) > near}
            chosen.add(edit.start)
        elif edit.kind == Edit.Kind.MERGE:
            joint = float(edit.value)
            inside = Span(min(edit.start + near, joint - 0.001), max(edit.end - near, joint + 0.001))
            computed, chosen = (
                {at for at in cuts if not inside.start < at < inside.end} for cuts in (computed, chosen)
            )
    spans = [Span(start, end) for start, end in pairwise([first, *sorted(computed | chosen), last])]
    result = [Segment(*span, _kind_of(span, segments, near)) for span in spans]
    for edit in of_kind(edits, Edit.Kind.KIND):
        if not _merged_away(edit, edits, result):
            span = Span(edit.start, edit.end)  # it may have been split since
            within = {at for at, part in enumerate(result) if 2 * overlap(part, span) > part.end - part.start}
            for at in within | {most_overlapping(result, span)}:
                result[at] = replace(result[at], kind=StoryKind(edit.value))
    return result


def _kind_of(span: Span, segments: Sequence[Segment], near: Seconds) -> StoryKind:
    """Merging news with a longer advert must not take it out of the results."""

    def claim(segment: Segment) -> tuple[bool, Seconds]:
        return segment.kind in EDITORIAL_KINDS and overlap(segment, span) > near, overlap(segment, span)

    return max(segments, key=claim).kind


def _merged_away(edit: Edit, edits: Sequence[Edit], segments: Sequence[Segment]) -> bool:
    """Whether the edit's story has since been joined to the one before it."""
    merged = any(float(merge.value) == edit.start for merge in of_kind(edits[edits.index(edit) :], Edit.Kind.MERGE))
    return merged and all(segment.start != edit.start for segment in segments)


def titles(segments: Sequence[Segment], edits: Sequence[Edit]) -> dict[int, str]:
    """People's titles, by the number of the segment. Of two merged stories, the first one's stands."""
    ranked = sorted(of_kind(edits, Edit.Kind.TITLE), key=lambda edit: not _merged_away(edit, edits, segments))
    return {most_overlapping(segments, Span(edit.start, edit.end)): edit.value for edit in ranked}


def most_overlapping(segments: Sequence[Segment], span: Span) -> int:
    return max(range(len(segments)), key=lambda index: overlap(segments[index], span))


def renamed(voices: Voices, edits: Iterable[Edit]) -> Voices:
    """Speakers are known by when they speak, since a new analysis numbers them anew. Two with one name become one."""
    speakers = {turn.speaker: Speaker(turn.speaker) for turn in voices.turns}
    speakers |= {speaker.number: speaker for speaker in voices.speakers}
    turns = voices.turns

    def speaking(span: Span) -> Speaker:
        return speakers[max(turns, key=lambda turn: overlap(turn, span)).speaker]

    for edit in of_kind(edits, Edit.Kind.SPEAKER, Edit.Kind.TURN):
        span, target = Span(edit.start, edit.end), edit.context.get("target")
        namesake = next((other for other in speakers.values() if speaker_label(other) == edit.value), None)
        meant = speaking(Span(*target)) if target and turns else namesake
        if edit.kind == Edit.Kind.TURN:
            speaker = meant or Speaker(max(speakers, default=0) + 1, edit.value)
            speakers[speaker.number], turns = speaker, _with_turn(turns, Turn(speaker.number, *span))
        elif turns and (speaking(span).name == edit.was or not edit.context.get("attributed")):
            number = speaking(span).number
            if meant and meant.number != number:
                del speakers[number]
                turns = [turn._replace(speaker=meant.number) if turn.speaker == number else turn for turn in turns]
            elif not target:
                speakers[number] = replace(speakers[number], name=edit.value)
    return Voices(turns, list(speakers.values()))


def _with_turn(turns: Sequence[Turn], new: Turn) -> list[Turn]:
    before = [turn._replace(end=min(turn.end, new.start)) for turn in turns if turn.start < new.start]
    after = [turn._replace(start=max(turn.start, new.end)) for turn in turns if turn.end > new.end]
    return [*before, new, *after]


def speaker_label(speaker: Speaker) -> str:
    return speaker.name or f"Speaker {speaker.number}"


def is_named(label: str) -> bool:
    return bool(label) and not label.removeprefix("Speaker ").isdigit()
