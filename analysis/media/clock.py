"""Puts the timestamps of all streams on one clock that starts at 0 and never jumps."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import av
from av.stream import Stream

from analysis.timeline import Seconds

JUMPING_CONTAINERS = frozenset({"mpegts", "mpeg", "mpegvideo", "wtv", "flv", "live_flv", "ogg"})
"""Broadcast and streaming formats, whose clock restarts at a splice and wraps when its bits run out."""

LONGEST_GAP = 60.0  # a shorter leap forward is lost signal and keeps its length; a longer one is a new clock
_JITTER = 0.5
_INTERLEAVE = 2.5  # how far a multiplexer lets one stream trail another
_LOOK_AHEAD = 100  # packets
_LONGEST_STRAY = 1.0  # one damaged header misdates the packets under it, which last less than this


def on_one_clock(
    source: Iterable[av.Packet], streams: list[Stream], origin: Seconds, leading: set[int | None]
) -> Iterator[av.Packet]:
    """Rewrites `pts` and `dts`. The `leading` streams are watched for jumps; with none, only the origin is removed."""
    clock = Clock(origin)
    ticks = {stream.index: float(stream.time_base or 1) for stream in streams}
    for packet in _without_strays(source, ticks, leading) if leading else source:
        if (stamp := _stamp(packet)) is not None:
            index = packet.stream_index
            tick = ticks[index]
            if index in leading:
                shift = clock.follow(index, stamp * tick, (packet.duration or 0) * tick)
            else:
                shift = clock.nearest_shift(stamp * tick)
            _move(packet, round(shift / tick))
        yield packet


def _without_strays(
    source: Iterable[av.Packet], ticks: dict[int, float], leading: set[int | None]
) -> Iterator[av.Packet]:
    """A leap that the next packets take back was a damaged timestamp. Believed, it would part sound from pictures."""
    rest, expected = iter(source), dict[int, int]()
    ahead = deque(islice(rest, _LOOK_AHEAD))
    while ahead:
        packet = ahead.popleft()
        ahead.extend(islice(rest, 1))
        index, stamp = packet.stream_index, _stamp(packet)
        if index in leading and stamp is not None:
            due, reach = expected.get(index, stamp), _LONGEST_STRAY / ticks[index]
            if abs(stamp - due) > reach:
                later = (_stamp(other) for other in ahead if other.stream_index == index)
                if any(0 <= other - due < reach for other in islice(later, 32) if other is not None):
                    _move(packet, due - stamp)
                    stamp = due
            expected[index] = stamp + (packet.duration or 0)
        yield packet


def _stamp(packet: av.Packet) -> int | None:
    return packet.pts if packet.dts is None else packet.dts


def _move(packet: av.Packet, ticks: int) -> None:
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks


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
