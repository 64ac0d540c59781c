"""Encodes H.264 and AAC files that every browser plays, from pictures of any size, shape and rate."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, count, groupby
from math import ceil
from pathlib import Path
from typing import Any
from uuid import uuid4

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from analysis.cores import threads
from analysis.media.downmix import Samples
from analysis.media.frames import display_size, filter_graph
from analysis.media.info import MediaInfo
from analysis.timeline import Progress, Seconds

_MAX_FRAMES_PER_SECOND = 30.5
_ROTATION_FILTERS = {90: [("transpose", "cclock")], 180: [("hflip", ""), ("vflip", "")], 270: [("transpose", "clock")]}
_UNSPECIFIED_COLOUR_SPACE = 2

PLAYBACK_SAMPLE_RATE = 44_100  # Hz
_SECONDS_BETWEEN_KEYFRAMES = 2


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


@contextmanager
def open_output(target: Path) -> Iterator[OutputContainer]:
    """Opens a file that appears whole or not at all.

    It is WebM if the target is named so, and else MP4 with its index in front, so that it plays before it has all
    arrived.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid4().hex}.partial")
    name, options = ("webm", {}) if target.suffix == ".webm" else ("mp4", {"movflags": "+faststart"})
    try:
        with av.open(f"file:{partial}", "w", format=name, container_options=options) as output:
            yield output
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def encode_video(
    output: OutputContainer, source: Iterable[av.VideoFrame], video_format: VideoFormat, **x264_options: str
) -> Iterator[av.Packet]:
    """Adds a stream at once, and encodes as its packets are asked for."""
    options = {"colorspace": video_format.matrix, "color_range": "tv", **x264_options}
    stream = output.add_stream(
        "libx264", video_format.rate, options, width=video_format.width, height=video_format.height
    )
    stream.gop_size = round(_SECONDS_BETWEEN_KEYFRAMES * video_format.rate)
    stream.thread_count, stream.thread_type = threads(), av.codec.context.ThreadType.FRAME

    def numbered() -> Iterator[av.VideoFrame]:
        for number, frame in enumerate(source):
            frame.pts, frame.duration, frame.time_base = number, 1, 1 / video_format.rate
            frame.pict_type = PictureType.NONE  # or the encoder would copy the source's choice of keyframes
            yield frame

    return _encoded(stream, numbered())


def encode_audio(
    output: OutputContainer, chunks: Iterable[Samples], layout: str, bit_rate: int, rate: int = PLAYBACK_SAMPLE_RATE
) -> Iterator[av.Packet]:
    """Adds a stream at once, and encodes chunks of [channels, samples] or of mono samples as packets are asked for."""
    stream = output.add_stream("aac", rate, {"aac_coder": "fast"}, layout=layout, bit_rate=bit_rate)

    def numbered() -> Iterator[av.AudioFrame]:
        position = 0
        for chunk in chunks:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(np.atleast_2d(chunk)), "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = rate, position, Fraction(1, rate)
            position += frame.samples
            yield frame

    return _encoded(stream, numbered())


def _encoded(stream: Any, frames: Iterable[Any]) -> Iterator[av.Packet]:
    for frame in frames:
        yield from stream.encode(frame)
    yield from stream.encode(None)


def interleave(
    output: OutputContainer, streams: Iterable[Iterator[av.Packet]], duration: Seconds, progress: Progress
) -> None:
    output.start_encoding()
    reported = 0.0
    timed = (((_decoding_time(packet), packet) for packet in stream) for stream in streams)
    for at, packet in heapq.merge(*timed, key=lambda entry: entry[0]):
        output.mux_one(packet)
        if at > reported + 1:
            reported = at
            progress(min(1.0, at / duration))


def _decoding_time(packet: av.Packet) -> Seconds:
    return (packet.dts or 0) * packet.time_base.numerator / packet.time_base.denominator
