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

_APART = 10.0  # seconds
_SETTLING = 5.0  # seconds after a landmark, by which every stream has a whole packet again


class _Landmark(NamedTuple):
    time: Seconds
    byte: int
    clock: Clock  # as it stood there


def clock_after_leaping(container: InputContainer, start: Seconds) -> Clock | None:
    """Moves to the last landmark well before `start`, if there is one."""
    earlier = [landmark for landmark in _landmarks(container) if landmark.time < start - _SETTLING]
    if not earlier:
        return None
    container.seek(earlier[-1].byte, unsupported_byte_offset=True)
    return deepcopy(earlier[-1].clock)


def noting_landmarks(
    source: Iterable[av.Packet], container: InputContainer, track: int, clock: Clock
) -> Iterator[av.Packet]:
    """`source` is being timed by `clock`."""
    known = _landmarks(container)
    for packet in source:
        due = clock.now > (known[-1].time if known else 0.0) + _APART
        if due and packet.stream_index == track and packet.is_keyframe and packet.pos is not None:
            known.append(_Landmark(clock.now, packet.pos, deepcopy(clock)))
        yield packet


def _landmarks(container: InputContainer) -> list[_Landmark]:
    path = Path(container.name.removeprefix("file:"))
    return _landmarks_of(path, path.stat().st_mtime_ns, container.size)


@lru_cache(maxsize=16)
def _landmarks_of(path: Path, modified: int, size: int) -> list[_Landmark]:
    return []
