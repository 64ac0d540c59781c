"""Lays people's edits over computed results. An edit is anchored in time, so it also fits a later analysis."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from analysis.text.sentences import words_of
from analysis.timeline import Origin, Seconds, Segment, Span, Speaker, StoryKind, Voices, Word, overlap
from library.models import Edit

DRIFT = 1.0  # seconds by which a new recognition may move a word
CAPTION_LAG = 60.0  # seconds by which alignment may move a captioned word
SAME_BOUNDARY = 3.0  # seconds within which a computed boundary is the one that a person meant


def of_kind(edits: Iterable[Edit], *kinds: str) -> list[Edit]:
    return [edit for edit in edits if edit.kind in kinds]


def letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())


def corrected(words: Sequence[Word], edits: Iterable[Edit]) -> list[Word]:
    result = list(words)
    for edit in of_kind(edits, Edit.Kind.WORDS):
        first, last = _edited_range(result, edit)
        result[first:last] = _timed_like(edit, result[first:last])
    return result


def _edited_range(words: Sequence[Word], edit: Edit) -> tuple[int, int]:
    """The nearest run that still reads as it did, or else whatever is now said at that time."""
    reach = CAPTION_LAG if edit.approximate else DRIFT
    was, count = letters(edit.was), len(words_of(edit.was))
    first, last = (
        bisect_left(words, at, key=lambda word: word.start) for at in (edit.start - reach, edit.start + reach)
    )
    for index in sorted(range(first, last), key=lambda index: abs(words[index].start - edit.start)):
        if was and letters("".join(word.text for word in words[index : index + count])) == was:
            return index, index + count
    first, last = (
        bisect_left(words, at, key=lambda word: (word.start + word.end) / 2) for at in (edit.start, edit.end)
    )
    return first, last


def _timed_like(edit: Edit, old: Sequence[Word]) -> list[Word]:
    """The new words keep the old ones' times when they are as many, and otherwise share their span by length."""
    new = words_of(edit.value, Origin.CORRECTED)
    if len(new) == len(old):
        return [
            was if was.text == word.text else word._replace(start=was.start, end=was.end)
            for word, was in zip(new, old, strict=True)
        ]
    start, end = (old[0].start, old[-1].end) if old else (edit.start, edit.end)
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
    result = [Segment(*span, segments[most_overlapping(segments, span)].kind) for span in spans]
    for edit in of_kind(edits, Edit.Kind.KIND):
        index = most_overlapping(result, Span(edit.start, edit.end))
        result[index] = replace(result[index], kind=StoryKind(edit.value))
    return result


def titles(segments: Sequence[Segment], edits: Iterable[Edit]) -> dict[int, str]:
    """People's titles, by the number of the segment."""
    return {
        most_overlapping(segments, Span(edit.start, edit.end)): edit.value for edit in of_kind(edits, Edit.Kind.TITLE)
    }


def most_overlapping(segments: Sequence[Segment], span: Span) -> int:
    return max(range(len(segments)), key=lambda index: overlap(segments[index], span))


def renamed(voices: Voices, edits: Iterable[Edit]) -> Voices:
    """A name goes to whoever speaks most in the edit's span. Speakers with one name become one speaker."""
    speakers = {turn.speaker: Speaker(turn.speaker) for turn in voices.turns}
    speakers |= {speaker.number: speaker for speaker in voices.speakers}
    turns = voices.turns
    for edit in of_kind(edits, Edit.Kind.SPEAKER) if turns else []:
        number = max(turns, key=lambda turn: overlap(turn, Span(edit.start, edit.end))).speaker
        namesake = next((other for other in speakers.values() if speaker_label(other) == edit.value), None)
        if namesake and namesake.number != number:
            del speakers[number]
            turns = [turn._replace(speaker=namesake.number) if turn.speaker == number else turn for turn in turns]
        else:
            speakers[number] = replace(speakers[number], name=edit.value)
    return Voices(turns, list(speakers.values()))


def speaker_label(speaker: Speaker) -> str:
    return speaker.name or f"Speaker {speaker.number}"
