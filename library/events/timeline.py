"""Tells an event in order of broadcast, by what each airing added or changed."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.events.telling import Change, Place, Telling
from analysis.timeline import Seconds
from library.models import Story
from library.results import descriptions


@dataclass(frozen=True)
class Line:
    story: Story
    text: str  # verbatim
    start: Seconds
    end: Seconds
    change: Change = "new"
    revises: "Line | None" = None  # the earlier line whose figure it changes, or on which it casts doubt


@dataclass(frozen=True)
class Timeline:
    lines: list[Line]
    exclusives: list[Line]  # what only their story's source said among these stories, the best first


def timeline(stories: Iterable[Story]) -> Timeline:
    ordered = sorted(stories, key=lambda each: each.recording.broadcast_order(each.start))
    described = descriptions(ordered)
    telling = Telling(described, [story.recording.date[:10] for story in ordered])

    def line(place: Place, change: Change = "new", revises: Line | None = None) -> Line:
        text, start, end = described[place.story].sentences[place.sentence][:3]
        return Line(ordered[place.story], text, start, end, change, revises)

    lines = [
        line(place, change, line(revises))
        if revises and is_surely_before(ordered[revises.story], ordered[place.story])
        else line(place)
        for place, change, revises in telling.steps()
    ]
    sources = [(story.recording.source or story.recording.programme).casefold() for story in ordered]
    return Timeline(lines, list(map(line, telling.exclusives(sources))))


def is_surely_before(earlier: Story, later: Story) -> bool:
    """Where dates leave the order open, two figures differ, but neither can be said to change the other."""
    if earlier.recording_id == later.recording_id:
        return True
    one, other = earlier.recording.clock, later.recording.clock
    zones_differ = one.zone != other.zone
    return bool(other.date) and one.bounds(earlier.start, zones_differ)[1] < other.bounds(later.start, zones_differ)[0]
