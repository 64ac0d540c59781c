"""Puts the timestamps of all streams on one clock that starts at 0 and never jumps, and seeks by that clock."""

from collections import deque
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Stream

from analysis.timeline import Seconds

DISCONTINUOUS_CONTAINERS = frozenset({"mpegts", "mpeg", "mpegvideo", "wtv", "flv", "live_flv", "ogg"})
"""These are broadcast and streaming formats, whose clock restarts at a splice and wraps when its bits run out."""

# A shorter jump forward is lost signal and keeps its length. A longer one is a new clock.
MAX_GAP_SECONDS = 60.0
_JITTER_SECONDS = 0.5
_MAX_INTERLEAVE_SECONDS = 2.5  # how far a multiplexer lets one stream trail another
_LOOK_AHEAD_PACKETS = 100
_MAX_OUTLIER_PACKETS = 32
_MAX_OUTLIER_SECONDS = 1.0  # one damaged header misdates the packets under it, which last less than this

_SEEK_POINT_SPACING_SECONDS = 10.0
_SETTLING_SECONDS = 5.0  # after a seek point, by which every stream has a whole packet again


class Clock:
    """Follows sound and picture packets in file order.

    The first stream to jump fixes a new shift and the others adopt it when their turn comes, so they stay in step.
    """

    def __init__(self, origin: Seconds) -> None:
        self.now = 0.0
        self._first_shift = -origin
        self._recent_shifts = deque([-origin], maxlen=4)
        self._streams: dict[int, tuple[Seconds, Seconds]] = {}  # each one's shift, and where its last packet ended

    def follow(self, stream: int, stamp: Seconds, length: Seconds) -> Seconds:
        """Returns what to add to this packet's timestamps."""
        shift, reached = self._streams.get(stream, (self._first_shift, 0.0))
        if abs(stamp + shift - reached) > _JITTER_SECONDS:
            shift = self._shift_after_jump(stamp, shift, reached if stream in self._streams else -MAX_GAP_SECONDS)
        end = stamp + shift + length
        self._streams[stream] = shift, end
        self.now = max(self.now, end)
        return shift

    def nearest_shift(self, stamp: Seconds) -> Seconds:
        """Returns the shift for a sparse stream such as subtitles, which goes by the clock without moving it."""
        return min(self._recent_shifts, key=lambda shift: abs(stamp + shift - self.now))

    def _shift_after_jump(self, stamp: Seconds, own: Seconds, reached: Seconds) -> Seconds:
        fitting = [
            shift
            for shift in (own, *self._recent_shifts)
            if (reached if shift == own else self.now - _MAX_INTERLEAVE_SECONDS)
            <= stamp + shift
            <= self.now + MAX_GAP_SECONDS
        ]
        if fitting:
            return min(fitting, key=lambda shift: abs(stamp + shift - self.now))
        self._recent_shifts.append(self.now - stamp)
        return self.now - stamp


def rebase_timestamps(
    source: Iterable[av.Packet], streams: list[Stream], clock: Clock, leading: set[int | None]
) -> Iterator[av.Packet]:
    """Rewrites `pts` and `dts`. The `leading` streams are watched for jumps; with none, only the origin is removed."""
    ticks = {stream.index: float(stream.time_base or 1) for stream in streams}
    for packet in source:
        if (stamp := packet.pts if packet.dts is None else packet.dts) is not None:
            index = packet.stream_index
            tick = ticks[index]
            if index in leading:
                shift = clock.follow(index, stamp * tick, (packet.duration or 0) * tick)
            else:
                shift = clock.nearest_shift(stamp * tick)
            _move(packet, round(shift / tick))
        yield packet


def repair_outliers(source: Iterator[av.Packet], streams: list[Stream]) -> Iterator[av.Packet]:
    """Repairs a timestamp whose jump the next packets take back. It was damaged, and would part sound from pictures."""
    reaches = {
        one.index: _MAX_OUTLIER_SECONDS / float(one.time_base or 1) for one in streams if one.type in ("audio", "video")
    }
    expected: dict[int, int] = {}
    ahead: deque[av.Packet] = deque()
    while (packet := ahead.popleft() if ahead else next(source, None)) is not None:
        index, dts = packet.stream_index, packet.dts
        if index in reaches and dts is not None:
            due, reach, length = expected.get(index, dts), reaches[index], packet.duration or 0
            if abs(dts - due) > reach:
                ahead.extend(islice(source, _LOOK_AHEAD_PACKETS - len(ahead)))
                later = (other.dts for other in ahead if other.stream_index == index and other.dts is not None)
                if any(0 <= other - due < reach for other in islice(later, _MAX_OUTLIER_PACKETS)):
                    _move(packet, due - dts)
                    dts = due
            if length and packet.pts is not None and abs(packet.pts - dts) > 2 * reach + _MAX_OUTLIER_PACKETS * length:
                packet.pts = dts  # no encoder reorders frames so far
            expected[index] = dts + length
        yield packet


def _move(packet: av.Packet, ticks: int) -> None:
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks


class _SeekPoint(NamedTuple):
    """A seek point remembers a keyframe of a broadcast capture, which has no index and whose timestamps may jump.

    The only other sure way to a time is to follow the clock from the start. A skim would do that twice for each of its
    pieces.
    """

    time: Seconds
    byte: int
    clock: Clock  # as it stood there


def seek_to_known_point(container: InputContainer, start: Seconds) -> Clock | None:
    """Moves to the last seek point well before `start`, if there is one, and returns the clock as it stood there."""
    earlier = [point for point in _seek_points(container) if point.time < start - _SETTLING_SECONDS]
    if not earlier:
        return None
    container.seek(earlier[-1].byte, unsupported_byte_offset=True)
    return deepcopy(earlier[-1].clock)


def record_seek_points(
    source: Iterable[av.Packet], container: InputContainer, track: int, clock: Clock
) -> Iterator[av.Packet]:
    """Passes on the packets of `source`, which `clock` is timing, and remembers some keyframes as seek points."""
    known = _seek_points(container)
    for packet in source:
        due = clock.now > (known[-1].time if known else 0.0) + _SEEK_POINT_SPACING_SECONDS
        if due and packet.stream_index == track and packet.is_keyframe and packet.pos is not None:
            known.append(_SeekPoint(clock.now, packet.pos, deepcopy(clock)))
        yield packet


def _seek_points(container: InputContainer) -> list[_SeekPoint]:
    path = Path(container.name.removeprefix("file:"))
    return _cached_seek_points(path, path.stat().st_mtime_ns, container.size)


@lru_cache(maxsize=16)
def _cached_seek_points(path: Path, modified: int, size: int) -> list[_SeekPoint]:
    return []
