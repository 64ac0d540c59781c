"""Finds cuts in a stream of thumbnails."""

from collections import deque
from typing import Literal, NamedTuple

from analysis.timeline import Seconds
from analysis.vision.thumbnails import Thumbnail, distance, novelty

LAG = 1.0


class Transition(NamedTuple):
    start: Seconds
    end: Seconds
    kind: Literal["cut", "gradual"]


class TransitionFinder:
    def __init__(self) -> None:
        self._recent: deque[tuple[Seconds, Thumbnail, float]] = deque(maxlen=7)

    def see(self, time: Seconds, picture: Thumbnail) -> list[Transition]:
        recent = self._recent
        recent.append((time, picture, distance(picture, recent[-1][1]) if recent else 0.0))
        if len(recent) < 7 or recent[3][2] < 4 + 2 * sorted(step for _, _, step in recent)[-3]:
            return []
        if min(novelty(recent[a][1], recent[b][1]) for a, b in ((2, 3), (0, 3), (2, 6))) < 0.2:
            return []
        return [Transition(recent[3][0], recent[3][0], "cut")]

    def finish(self) -> list[Transition]:
        return []
