"""Brings pictures of any size, shape and rate to the one size and steady rate of a file being written."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, count, groupby
from math import ceil

import av

from analysis.media.frames import display_size, filter_graph
from analysis.media.info import MediaInfo
from analysis.timeline import Seconds

_MAX_FRAMES_PER_SECOND = 30.5
_ROTATION_FILTERS = {90: [("transpose", "cclock")], 180: [("hflip", ""), ("vflip", "")], 270: [("transpose", "clock")]}
_UNSPECIFIED_COLOUR_SPACE = 2


@dataclass(frozen=True)
class VideoFormat:
    """A format is the one size, frame rate and colour matrix of a file that is being written."""

    width: int
    height: int
    rate: Fraction
    matrix: str  # of colours, as FFmpeg names it


def output_format(info: MediaInfo, long_side: int, short_side: int) -> VideoFormat:
    """Returns the source's shape, scaled down to fit if it is larger. 50 and 60 frames a second are halved."""
    scale = min(1.0, long_side / max(info.width, info.height), short_side / min(info.width, info.height))
    rate = Fraction(max(1.0, info.frame_rate)).limit_denominator(1001)
    rate /= ceil(rate / _MAX_FRAMES_PER_SECOND)
    return VideoFormat(
        _even(info.width * scale), _even(info.height * scale), rate, _default_colour_matrix(info.width, info.height)
    )


def _even(length: float) -> int:
    return max(2, 2 * round(length / 2))


def _default_colour_matrix(width: int, height: int) -> str:
    return "bt709" if min(width, height) > 576 else "smpte170m"


def at_constant_rate(
    timed: Iterable[tuple[Seconds, av.VideoFrame]], rate: Fraction, start: Seconds = 0.0
) -> Iterator[av.VideoFrame]:
    """Yields the frame on screen at each tick from `start`, up to the last frame."""
    step = 1 / float(rate)
    # A quarter of a step late, so that rounded timestamps fall on the same side of every tick.
    ticks = (start + (number + 0.25) * step for number in count())
    tick, showing = next(ticks), None
    for at, frame in timed:
        while tick < at:
            yield showing or frame
            tick = next(ticks)
        showing = frame
    if showing:
        yield showing


def fit_to_format(
    source: Iterable[av.VideoFrame], info: MediaInfo, video_format: VideoFormat
) -> Iterator[av.VideoFrame]:
    """Yields each frame deinterlaced, upright and centred, between black bars if its shape differs."""
    numbers = count()
    for _, alike in groupby(source, lambda frame: (frame.width, frame.height, frame.format.name)):
        first = next(alike)
        graph = filter_graph(first, *_filter_steps(first, info, video_format))
        for frame in chain([first], alike, [None]):
            if frame:
                frame.pts = next(numbers)
            graph.vpush(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield graph.vpull()


def _filter_steps(frame: av.VideoFrame, info: MediaInfo, video_format: VideoFormat) -> list[tuple[str, str]]:
    width, height = display_size(frame, info)
    scale = min(video_format.width / width, video_format.height / height)
    one_field_is_enough = scale <= 0.5 and (frame.interlaced_frame or info.interlaced)
    matrix = (
        _default_colour_matrix(frame.width, frame.height) if frame.colorspace == _UNSPECIFIED_COLOUR_SPACE else "auto"
    )
    colours = f"in_color_matrix={matrix}:out_color_matrix={video_format.matrix}:out_range=tv"
    return [
        ("field", "top") if one_field_is_enough else ("bwdif", "mode=send_frame:deint=interlaced"),
        *_ROTATION_FILTERS.get(info.rotation, []),
        ("scale", f"{_even(width * scale)}:{_even(height * scale)}:flags=bilinear:{colours}"),
        ("format", "yuv420p"),
        ("pad", f"{video_format.width}:{video_format.height}:-1:-1"),
        ("setsar", "1"),
    ]
