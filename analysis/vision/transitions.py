"""Joins cuts, blends and black frames into one ordered stream of changes of shot."""

from typing import Literal, NamedTuple

from analysis.timeline import Seconds
from analysis.vision.blends import LAG, BlendFinder
from analysis.vision.cuts import CutFinder
from analysis.vision.thumbnails import Thumbnail, is_black

SHORTEST_SHOT = 0.11  # seconds; anything briefer is a stray frame of an edit
SHORTEST_BLACK_SHOT = 1.0
LONGEST_TRANSITION = 6.0


class Transition(NamedTuple):
    start: Seconds
    end: Seconds
    kind: Literal["cut", "gradual", "black"]
    at: Seconds  # where the new shot is said to start


class TransitionFinder:
    def __init__(self) -> None:
        self.settled: Seconds = 0.0  # no transition is still to be reported that starts before this
        self._cuts, self._blends = CutFinder(), BlendFinder()
        self._signs: list[Transition] = []
        self._black_since: Seconds | None = None
        self._black_shot = False
        self._first: Seconds | None = None

    def see(self, time: Seconds, picture: Thumbnail) -> list[Transition]:
        self._first = time if self._first is None else self._first
        self._signs += [Transition(cut, cut, "cut", cut) for cut in self._cuts.see(time, picture)]
        self._signs += [_spanning(blend.start, blend.end, "gradual") for blend in self._blends.see(time, picture)]
        self._follow_black(time, is_black(picture, already=self._black_since is not None))
        horizon = min(time - LAG, self._cuts.settled) - SHORTEST_SHOT
        return self._release(horizon) if horizon > self.settled + 0.5 else []

    def finish(self) -> list[Transition]:
        self._signs += [Transition(cut, cut, "cut", cut) for cut in self._cuts.finish()]
        self._signs += [_spanning(blend.start, blend.end, "gradual") for blend in self._blends.finish()]
        return self._release(float("inf"))

    def _follow_black(self, time: Seconds, black: bool) -> None:
        """Brief black is a transition. Lasting black is a shot, with a transition at each end."""
        since = self._black_since
        if since is None:
            self._black_since = time if black else None
            return
        if not self._black_shot and time - since >= SHORTEST_BLACK_SHOT:
            self._black_shot = True
            self._signs.append(Transition(since, since, "cut", since))
        if not black:
            self._signs.append(_spanning(time if self._black_shot else since, time, "black"))
            self._black_since, self._black_shot = None, False

    def _release(self, horizon: Seconds) -> list[Transition]:
        groups: list[list[Transition]] = []
        cuts = [sign.at for sign in self._signs if sign.kind == "cut"]
        for sign in sorted(self._signs):
            if sign.kind == "gradual" and sum(sign.start < cut < sign.end for cut in cuts) > 2:
                continue  # a quick montage
            if groups and _belongs(sign, groups[-1]):
                groups[-1].append(sign)
            else:
                groups.append([sign])
        ready = []
        while groups and (transition := _merged(groups[0])).end < horizon:
            del groups[0]
            if transition.at > (self._first or 0) + SHORTEST_SHOT:
                ready.append(transition)
        self._signs = [sign for group in groups for sign in group]
        self.settled = min([horizon, *(sign.start for sign in self._signs)])
        return ready


def _spanning(start: Seconds, end: Seconds, kind: Literal["gradual", "black"]) -> Transition:
    return Transition(start, end, kind, (start + end) / 2)


def _belongs(sign: Transition, group: list[Transition]) -> bool:
    if sign.start - group[0].start > LONGEST_TRANSITION:
        return False
    end = max(other.end for other in group)
    if sign.kind == "gradual" and all(other.kind != "black" for other in group):
        # Stretches come in few lengths, so those of two transitions in quick succession may overlap.
        blends = [other.at for other in group if other.kind == "gradual"]
        return sign.at - blends[0] < 0.75 if blends else sign.start < end + SHORTEST_SHOT / 2
    return sign.start < end + SHORTEST_SHOT


def _merged(group: list[Transition]) -> Transition:
    """A cut says best where a change is, and black says best what it is."""
    leading = max(group, key=lambda sign: ("gradual", "cut", "black").index(sign.kind))
    kind = "gradual" if leading.kind == "cut" and any(sign.kind == "gradual" for sign in group) else leading.kind
    return Transition(group[0].start, max(sign.end for sign in group), kind, leading.at)
