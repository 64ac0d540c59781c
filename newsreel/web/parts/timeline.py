"""A recording from end to end: its stories and adverts, who speaks when, and its waveform."""

from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from analysis.timeline import Seconds, StoryKind, clock
from library import results
from library.models import Paragraph, Recording, SpokenTurn

SPEAKER_LANES = 4  # the rest share one
UNITS = 1000  # the width of the drawings
_BARS = 200


class Chapter(NamedTuple):
    start: Seconds
    end: Seconds
    kind: str
    title: str


class Lane(NamedTuple):
    name: str
    role: str
    seconds: Seconds
    first: Seconds
    path: str
    inferred: bool = False  # in any of its turns


@dataclass(frozen=True)
class Timeline:
    length: Seconds
    chapters: list[Chapter]
    speakers: list[Lane]  # the most talkative first

    @property
    def lanes(self) -> list[Lane]:
        if len(self.speakers) <= SPEAKER_LANES + 1:
            return self.speakers
        rest = self.speakers[SPEAKER_LANES:]
        return [*self.speakers[:SPEAKER_LANES], Lane(f"{len(rest)} others", "", 0, 0, "".join(x.path for x in rest))]

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in StoryKind if any(chapter.kind == kind for chapter in self.chapters)]

    @property
    def ticks(self) -> list[str]:
        return [clock(self.length * quarter / 4) for quarter in range(5)]


def timeline_of(recording: Recording) -> Timeline:
    chapters = [Chapter(*row) for row in recording.stories.values_list("start", "end", "kind", "title")]
    turns: dict[str, set[tuple[Seconds, Seconds]]] = defaultdict(set)
    roles, guessed = dict[str, str](), set[str]()
    for speakers in Paragraph.objects.filter(story__recording=recording).order_by().values_list("speakers", flat=True):
        for turn in filter(attrgetter("label"), map(SpokenTurn.of, speakers)):
            turns[turn.label].add((turn.start, turn.end))
            roles[turn.label] = turn.role or roles.get(turn.label, "")
            guessed |= {turn.label} if turn.inferred else set()
    scale = UNITS / max(recording.length, 0.001)
    lanes = [
        Lane(
            name,
            roles[name],
            sum(end - start for start, end in spans),
            min(spans)[0],
            "".join(f"M{start * scale:.1f} 1h{max(1.5, (end - start) * scale):.1f}" for start, end in sorted(spans)),
            name in guessed,
        )
        for name, spans in turns.items()
    ]
    return Timeline(recording.length, chapters, sorted(lanes, key=lambda lane: -lane.seconds))


def waveform_path(recording: Recording) -> str:
    """Draws upright strokes in a box of UNITS by 100."""
    levels = (results.WAVEFORM.of(recording) if recording.kind == Recording.Kind.AUDIO else None) or []
    count = min(_BARS, len(levels))
    bars = [levels[bar * len(levels) // count : (bar + 1) * len(levels) // count] for bar in range(count)]
    heights = [max(1.0, sum(bar) / len(bar)) for bar in bars]
    return "".join(
        f"M{(place + 0.5) * UNITS / count:.1f} {50 - height / 2:.1f}v{height:.1f}"
        for place, height in enumerate(heights)
    )
