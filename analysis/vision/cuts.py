"""Finds hard cuts: one frame is unlike the last, by much more than the movement around it, and stays so."""

from collections import deque
from statistics import median
from typing import NamedTuple

from analysis.timeline import Seconds
from analysis.vision.thumbnails import HEIGHT, Thumbnail, distance, novelty

SIDE = 4  # frames looked at before and after
# In levels and in novelty; chosen with benchmarks.shots.
LEAST_STEP, ABOVE_MOTION, FAR_ABOVE_MOTION = 5.0, 1.6, 5.0
NEW_SCENE, NEW_FRAMING, NEW_COLOUR = 0.33, 0.16, 14.0


class _Frame(NamedTuple):
    time: Seconds
    picture: Thumbnail
    step: float  # from the frame before


class CutFinder:
    def __init__(self) -> None:
        self._frames: deque[_Frame] = deque(maxlen=2 * SIDE + 1)

    @property
    def settled(self) -> Seconds:
        """No cut is still to be reported before this time."""
        return self._frames[-SIDE].time

    def see(self, time: Seconds, picture: Thumbnail) -> list[Seconds]:
        frames = self._frames
        if not frames:
            frames.extend([_Frame(time, picture, 0.0)] * 2 * SIDE)
        frames.append(_Frame(time, picture, distance(picture, frames[-1].picture)))
        return [frames[SIDE].time] if frames[SIDE].step > LEAST_STEP and _is_cut(list(frames)) else []

    def finish(self) -> list[Seconds]:
        return [cut for _ in range(SIDE) if self._frames for cut in self.see(*self._frames[-1][:2])]


def _is_cut(frames: list[_Frame]) -> bool:
    old, new = frames[SIDE - 1], frames[SIDE]
    motion = median(frame.step for frame in frames if frame is not new)
    if new.step < LEAST_STEP + ABOVE_MOTION * motion:
        return False
    # After a flash or a glitch the old picture is back. At a low frame rate, it may be back after a whole shot.
    before = [old, *(frame for frame in frames[: SIDE - 1] if new.time - frame.time < 0.5)]
    after = [new, *(frame for frame in frames[SIDE + 1 :] if frame.time - new.time < 0.5)]
    apart, one, other = min(
        ((distance(one.picture, other.picture), one.picture, other.picture) for one in before for other in after),
        key=lambda pair: pair[0],
    )
    if apart < new.step / 2:
        return False
    stands_alone = new.step > 2 * LEAST_STEP and new.step > FAR_ABOVE_MOTION * max(old.step, frames[SIDE + 1].step)
    if stands_alone and distance(one[HEIGHT:], other[HEIGHT:]) > NEW_COLOUR:
        return True
    needed = NEW_FRAMING if stands_alone else NEW_SCENE
    return novelty(old.picture, new.picture) > needed and novelty(one, other) > needed
