"""Tells an event in order of broadcast, by what each airing added or changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from analysis.documents.broadcast_clock import BroadcastClock, zone_among
from analysis.events.facts import repeats
from analysis.timeline import Seconds
from library.models import Story
from library.results import descriptions


@dataclass(frozen=True)
class Line:
    story: Story
    text: str  # verbatim
    start: Seconds
    end: Seconds
    change: Literal["new", "figure", "doubt"] = "new"
    revises: "Line | None" = None  # the earlier line whose figure it changes, or on which it casts doubt


@dataclass(frozen=True)
class Timeline:
    lines: list[Line]
    exclusives: list[Line]  # what only their story's source said


def _instant(story: Story) -> int:
    return BroadcastClock(story.recording.date, zone_among(story.recording.extra), story.recording.timed).instant(
        story.start
    )


def first_aired(stories: Iterable[Story]) -> list[Story]:
    """Returns the stories that may have been the first. There are several if their dates leave it open."""
    return sorted((story for story in stories if story.recording.date), key=_instant)[:1]


def timeline(stories: Iterable[Story]) -> Timeline:
    ordered, lines = sorted(stories, key=_instant), list[Line]()
    for story, described in zip(ordered, descriptions(ordered), strict=True):
        for sentence in sorted(described.sentences, key=lambda each: -each.score)[:2]:
            if sentence.score and not repeats(sentence.text, [line.text for line in lines]):
                lines.append(Line(story, *sentence[:3]))
    return Timeline(lines, [])
