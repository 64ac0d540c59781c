"""Puts the timestamps of all streams on one clock that starts at 0 and never jumps."""

from collections import deque

from analysis.timeline import Seconds

JUMPING_CONTAINERS = frozenset({"mpegts", "mpeg", "mpegvideo", "wtv", "flv", "live_flv", "ogg"})
"""Broadcast and streaming formats, whose clock restarts at a splice and wraps when its bits run out."""

LONGEST_GAP = 60.0  # a shorter leap forward is lost signal and keeps its length; a longer one is a new clock
_JITTER = 0.5
_INTERLEAVE = 2.5  # how far a multiplexer lets one stream trail another


class Clock:
    """Follows sound and picture packets in file order.

    The first stream to jump fixes a new shift and the others adopt it when their turn comes, so they stay in step.
    """

    def __init__(self, origin: Seconds) -> None:
        self._now = 0.0
        self._first_shift = -origin
        self._recent_shifts = deque([-origin], maxlen=4)
        self._streams: dict[int, tuple[Seconds, Seconds]] = {}  # each one's shift, and where its last packet ended

    def follow(self, stream: int, stamp: Seconds, length: Seconds) -> Seconds:
        """What to add to this packet's timestamps."""
        shift, reached = self._streams.get(stream, (self._first_shift, 0.0))
        if abs(stamp + shift - reached) > _JITTER:
            shift = self._after_leap(stamp, shift, reached if stream in self._streams else -LONGEST_GAP)
        end = stamp + shift + length
        self._streams[stream] = shift, end
        self._now = max(self._now, end)
        return shift

    def nearest_shift(self, stamp: Seconds) -> Seconds:
        """For a sparse stream such as subtitles, which goes by the clock without moving it."""
        return min(self._recent_shifts, key=lambda shift: abs(stamp + shift - self._now))

    def _after_leap(self, stamp: Seconds, own: Seconds, reached: Seconds) -> Seconds:
        fitting = [
            shift
            for shift in (own, *self._recent_shifts)
            if (reached if shift == own else self._now - _INTERLEAVE) <= stamp + shift <= self._now + LONGEST_GAP
        ]
        if fitting:
            return min(fitting, key=lambda shift: abs(stamp + shift - self._now))
        self._recent_shifts.append(self._now - stamp)
        return self._now - stamp
