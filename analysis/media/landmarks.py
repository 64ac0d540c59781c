"""Remembers where keyframes lie in a broadcast capture, which has no index and whose timestamps may jump.

The only sure way to a time is to follow the clock from the start. A skim would do that twice for each of its pieces.
"""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from analysis.media.clock import Clock
from analysis.timeline import Seconds

_SEEK_POINT_SPACING_SECONDS = 10.0
_SETTLING_SECONDS = 5.0  # after a seek point, by which every stream has a whole packet again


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
