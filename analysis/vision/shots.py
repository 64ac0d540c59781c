"""Divides a stream of frames into shots, and keeps the best frame of each."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2

from analysis.media.frames import Picture
from analysis.timeline import Seconds, Shot
from analysis.vision.thumbnails import Thumbnail, distance, is_blank, novelty
from analysis.vision.transitions import Transition, TransitionFinder

KEYFRAME_SIZE = 640  # the longer side
JUDGING_SIZE = 512
PERIOD, JUMP_PERIOD, JUMP = 0.5, 0.1, 8.0  # candidates come regularly, and sooner after a jump of this many levels
SHORTEST_VIEW, NEW_VIEW = 2.0, 0.25  # in seconds and in novelty


@dataclass(frozen=True)
class _Candidate:
    time: Seconds
    thumbnail: Thumbnail
    picture: Callable[[int], Picture]
    motion: float


@dataclass
class _View:
    """A stretch of a shot that shows one thing: a pan has several."""

    first: _Candidate
    best: _Candidate
    merit: float
    end: Seconds


class ShotCutter:
    """Holds only the candidates of the last few seconds, until it is known whether a transition spoils them."""

    def __init__(self, keep: Callable[[Seconds, Picture], None]) -> None:
        self._keep = keep
        self._finder = TransitionFinder()
        self._transitions: deque[Transition] = deque()
        self._waiting: deque[_Candidate] = deque()
        self._latest: _Candidate | None = None
        self._previous: Thumbnail | None = None
        self._motion = 0.0
        self._shots: list[Shot] = []
        self._shot = Shot(0.0, 0.0)
        self._clear_from = 0.0  # where the transition into this shot ends
        self._view: _View | None = None
        self._kept: _Candidate | None = None  # the last of this shot
        self._longest_view = -1.0

    def see(self, time: Seconds, thumbnail: Thumbnail, picture: Callable[[int], Picture]) -> None:
        self._transitions += self._finder.see(time, thumbnail)
        motion = 0.0 if self._previous is None else distance(thumbnail, self._previous)
        jumped = motion > JUMP + 1.5 * self._motion
        self._previous, self._motion = thumbnail, motion
        latest = self._latest
        if not latest or time // PERIOD > latest.time // PERIOD or (time - latest.time >= JUMP_PERIOD and jumped):
            self._latest = _Candidate(time, thumbnail, picture, motion)
            self._waiting.append(self._latest)
            self._settle(self._finder.settled)

    def finish(self, end: Seconds) -> list[Shot]:
        self._transitions += self._finder.finish()
        self._settle(float("inf"))
        while self._transitions:
            self._change_shot(self._transitions.popleft())
        if self._latest:
            self._close_shot(end)
        return self._shots

    def _settle(self, until: Seconds) -> None:
        while self._waiting and self._waiting[0].time < until:
            candidate = self._waiting.popleft()
            while self._transitions and self._transitions[0].at <= candidate.time:
                self._change_shot(self._transitions.popleft())
            self._consider(candidate)

    def _consider(self, candidate: _Candidate) -> None:
        if is_blank(candidate.thumbnail):
            return
        clear_until = self._transitions[0].start if self._transitions else float("inf")
        clearance = min(candidate.time - self._clear_from, clear_until - candidate.time)
        view = self._view
        steady = clearance >= 0.5 and candidate.motion < JUMP
        if view and steady and candidate.time - view.first.time >= SHORTEST_VIEW and _differ(view.first, candidate):
            self._close_view()
            view = None
        merit = _merit(candidate, clearance)
        if not view:
            self._view = _View(candidate, candidate, merit, candidate.time)
            return
        view.end = candidate.time
        if view.first.time < self._clear_from:
            view.first = candidate
        if merit > view.merit:
            view.best, view.merit = candidate, merit

    def _close_view(self) -> None:
        view, self._view = self._view, None
        if not view:
            return
        if not self._kept or (view.merit > 0 and _differ(self._kept, view.best)):
            self._kept = replace(view.best, time=round(view.best.time, 3))
            self._keep(self._kept.time, view.best.picture(KEYFRAME_SIZE))
        if view.end - view.first.time > self._longest_view:
            self._longest_view, self._shot = view.end - view.first.time, replace(self._shot, keyframe=self._kept.time)

    def _close_shot(self, end: Seconds) -> None:
        self._close_view()
        self._shots.append(replace(self._shot, end=end))
        self._longest_view, self._kept = -1.0, None

    def _change_shot(self, transition: Transition) -> None:
        start = round(transition.at, 3)
        self._close_shot(start)
        self._shot, self._clear_from = Shot(start, start, entry=transition.kind), transition.end


def _differ(one: _Candidate, other: _Candidate) -> bool:
    return distance(one.thumbnail, other.thumbnail) > JUMP and novelty(one.thumbnail, other.thumbnail) > NEW_VIEW


def _merit(candidate: _Candidate, clearance: Seconds) -> float:
    """Sharp, steady and well clear of both transitions. A spoilt frame wins only in a shot that has no other."""
    grey = cv2.cvtColor(candidate.picture(JUDGING_SIZE), cv2.COLOR_BGR2GRAY)
    scene = grey[: len(grey) * 3 // 4 + 1]
    sharpness = cv2.norm(cv2.Laplacian(scene, cv2.CV_16S), cv2.NORM_L1) / scene.size
    if clearance < 0:
        return clearance
    return (sharpness + 0.1) / (1 + candidate.motion / JUMP) * (0.5 + min(clearance, 1.0) / 2)
