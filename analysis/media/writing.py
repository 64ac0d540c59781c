"""Encodes H.264 and AAC files that every browser plays, from pictures of any size, shape and rate."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any
from uuid import uuid4

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from analysis.cores import threads
from analysis.media.canvas import VideoFormat
from analysis.media.mix import Samples
from analysis.timeline import Progress, Seconds

PLAYBACK_SAMPLE_RATE = 44_100  # Hz
_SECONDS_BETWEEN_KEYFRAMES = 2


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
