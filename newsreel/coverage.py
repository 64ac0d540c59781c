"""Says how much of an event each source aired, who aired it first, and how it ranks beside other events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from heapq import nlargest
from math import sqrt
from typing import NamedTuple

from django.db.models import QuerySet

from analysis.batching import CHARACTERS_A_SECOND
from analysis.documents.broadcast_clock import BroadcastClock, last_moment, zone_among
from analysis.timeline import EDITORIAL_KINDS, Seconds
from library.models import Event, Membership, Recording

MAX_TEXT_SECONDS = 150  # a long report's, so that one essay does not outweigh what many wrote of


class Airing(NamedTuple):
    """An airing is as much of a story as counting needs. Thousands load in a few milliseconds."""

    story_id: int
    event_id: str
    ref: str
    kind: str
    start: Seconds
    end: Seconds
    instant: int
    centrality: float
    recording_id: str
    medium: str
    source: str  # or else the programme; empty when neither is known
    clock: BroadcastClock

    @property
    def has_media(self) -> bool:
        return self.medium in (Recording.Kind.VIDEO, Recording.Kind.AUDIO)

    @property
    def seconds(self) -> Seconds:
        """This is its airtime, of which a text has none."""
        return self.end - self.start if self.clock.runs else 0.0

    @property
    def weight(self) -> Seconds:
        """This is its airtime or, for a text, the time that it would take to read aloud."""
        return self.seconds or min((self.end - self.start) / CHARACTERS_A_SECOND, MAX_TEXT_SECONDS)

    @property
    def began(self) -> datetime:
        """This is on the broadcaster's clock, and the first moment that a vague date may mean."""
        return self.clock.reading(self.start)

    @property
    def began_by(self) -> datetime:
        return self.began if self.clock.tells_time else last_moment(self.clock.date)

    @property
    def aired(self) -> str:
        """This is when it began, in ISO 8601 and as far as that is known."""
        return self.clock.aired_or_date(self.start)


def airings(members: QuerySet[Membership]) -> list[Airing]:
    """Returns them in order of broadcast, with the undated last."""
    own = "story_id", "event_id", "story__ref", "story__kind", "story__start", "story__end", "instant", "centrality"
    of_recording = (f"story__recording__{name}" for name in ("id", "kind", "source", "programme", "date", "extra"))
    rows = members.order_by("instant", "story__recording_id", "story__start").values_list(*own, *of_recording)
    return [
        Airing._make((*row, medium, source or programme, BroadcastClock(date, zone_among(extra), medium != "text")))
        for *row, medium, source, programme, date, extra in rows
    ]


@dataclass(frozen=True)
class Coverage:
    """These are some airings of one event, in order of broadcast."""

    airings: Sequence[Airing]

    @property
    def first(self) -> Airing:
        return self.airings[0]

    @cached_property
    def seconds(self) -> Seconds:
        return sum(each.seconds for each in self.airings)

    @property
    def lacks_zones(self) -> bool:
        """Says whether several sources' clocks are compared as if they were in one zone."""
        return len(self.by_source) > 1 and any(each.clock.tells_time and not each.clock.zone for each in self.airings)

    @cached_property
    def by_source(self) -> list["Coverage"]:
        """Returns each source's part, the earliest first. Letter case makes no other source."""
        return _grouped(self.airings, [each.source.casefold() for each in self.airings])

    @property
    def sources(self) -> list[str]:
        return [each.first.source for each in self.by_source if each.first.source]

    @property
    def prominence(self) -> float:
        """Each story counts by the root of its time, so that one long talk does not outrank news that is told all day.

        benchmarks/day.py chose this.
        """
        return sum(sqrt(each.weight) for each in self.airings) * max(len(self.sources), 1)

    def typical(self, count: int, event: Event) -> list[Airing]:
        """Returns the airings that are most like the rest, with the one that the event is named after, in order."""
        best = nlargest(count, self.airings, key=lambda each: (each.story_id == event.lead_id, each.centrality))
        return sorted(best, key=lambda each: each.instant)

    def earliest(self) -> list[Airing]:
        """Returns the first airing of each source that may have been the first of all. Often there is only one.

        A date with no time may mean any moment of it, and a clock with no zone may be anywhere beside one that has one.
        """
        dated = [each for each in self.airings if each.clock.date]
        zones_differ = len({each.clock.zone for each in dated}) > 1
        bounds = [each.clock.bounds(each.start, zones_differ) for each in dated]
        aired_by = min((latest for _, latest in bounds), default=0)
        possible = [each for each, (soonest, _) in zip(dated, bounds, strict=True) if soonest <= aired_by]
        return [each.first for each in Coverage(possible).by_source]


def ranked_events(found: Sequence[Airing]) -> list[Coverage]:
    """Groups airings by event, the most prominent first. What is no news, weather or sport is left out."""
    events = _grouped(found, [each.event_id for each in found])
    news = (event for event in events if any(each.kind in EDITORIAL_KINDS for each in event.airings))
    return sorted(news, key=lambda event: -event.prominence)


def _grouped(found: Sequence[Airing], keys: Iterable[str]) -> list[Coverage]:
    groups: dict[str, list[Airing]] = defaultdict(list)
    for key, airing in zip(keys, found, strict=True):
        groups[key].append(airing)
    return [Coverage(group) for group in groups.values()]
