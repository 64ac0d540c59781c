"""A story as lists show it: one picture, and a filmstrip with the hits marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import QuerySet

from analysis.timeline import Seconds
from library.models import Story
from newsreel.web.links import hit_url, keyframe_url, moment_url
from search.results import HIDDEN_KINDS, Hit

COLOURS = 6
SCRUB_FRAMES = 24


class Frame(NamedTuple):
    at: Seconds
    picture: str
    url: str
    hits: list[Hit]


def colour_of(hit: Hit) -> str:
    """The style of the query word that a hit matches."""
    return "term-all" if hit.term is None else f"term-{hit.term % COLOURS}"


def _spread(times: Sequence[Seconds], count: int) -> list[Seconds]:
    return list(times) if len(times) <= count else [times[place * len(times) // count] for place in range(count)]


def _nearest(times: Sequence[Seconds], at: Seconds) -> Seconds:
    return min(times, key=lambda time: abs(time - at))


def filmstrip(story: Story, most: int, hits: Sequence[Hit] = (), query: str = "") -> list[Frame]:
    """When there are too many keyframes, those with hits are kept first."""
    marked: dict[Seconds, list[Hit]] = {}
    for hit in hits if story.keyframes else ():
        marked.setdefault(_nearest(story.keyframes, hit.start), []).append(hit)
    chosen = _spread(sorted(marked), most)
    chosen += _spread([at for at in story.keyframes if at not in marked], most - len(chosen))
    return [
        Frame(
            at,
            keyframe_url(story.recording_id, at),
            hit_url(story, marked[at][0].start, query)
            if at in marked
            else moment_url(story.recording_id, at if story.start <= at < story.end else story.start, query),
            marked.get(at, []),
        )
        for at in sorted(chosen)
    ]


@dataclass(frozen=True)
class Card:
    story: Story
    at: Seconds | None = None  # the hit or picture that it was found by
    query: str = ""
    hits: Sequence[Hit] = field(default=())
    keyframe: Seconds | None = None

    @property
    def url(self) -> str:
        if self.at is None:
            return moment_url(self.story.recording_id, self.story.start, self.query)
        return hit_url(self.story, self.at, self.query)

    @property
    def picture(self) -> str:
        story, at = self.story, self.keyframe
        if at is None and story.keyframes:
            at = _nearest(story.keyframes, self.at) if self.hits and self.at is not None else story.icon
        return "" if at is None else keyframe_url(story.recording_id, at)

    @property
    def scrub(self) -> str:
        """The keyframes that hovering runs through, in milliseconds."""
        return " ".join(str(round(at * 1000)) for at in _spread(self.story.keyframes, SCRUB_FRAMES))

    @property
    def length(self) -> float:
        return self.story.end - self.story.start


def listed_stories() -> QuerySet[Story]:
    return Story.objects.select_related("recording").defer("description_json", "abstract")


def news_stories() -> QuerySet[Story]:
    """Without adverts, teasers, greetings and sign-offs."""
    return listed_stories().exclude(kind__in=(*HIDDEN_KINDS, "other"))
