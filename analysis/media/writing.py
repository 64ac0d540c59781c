"""Writes H.264 and AAC files that every browser plays. A file appears whole or not at all."""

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
from analysis.media.canvas import Canvas
from analysis.media.mix import Samples
from analysis.timeline import Progress, Seconds

LISTENING_RATE = 44_100
_SECONDS_BETWEEN_KEYFRAMES = 2


@contextmanager
def writing(target: Path) -> Iterator[OutputContainer]:
    """WebM if the target is named so, else MP4 with its index in front, so that it plays before it has all arrived."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid4().hex}.partial")
    name, options = ("webm", {}) if target.suffix == ".webm" else ("mp4", {"movflags": "+faststart"})
    try:
        with av.open(f"file:{partial}", "w", format=name, container_options=options) as output:
            yield output
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def encoded_pictures(
    output: OutputContainer, source: Iterable[av.VideoFrame], canvas: Canvas, **x264_options: str
) -> Iterator[av.Packet]:
    """Adds a stream at once, and encodes as its packets are asked for."""
    options = {"colorspace": canvas.matrix, "color_range": "tv", **x264_options}
    stream = output.add_stream("libx264", canvas.rate, options, width=canvas.width, height=canvas.height)
    stream.gop_size = round(_SECONDS_BETWEEN_KEYFRAMES * canvas.rate)
    stream.thread_count, stream.thread_type = threads(), av.codec.context.ThreadType.FRAME

    def numbered() -> Iterator[av.VideoFrame]:
        for number, frame in enumerate(source):
            frame.pts, frame.duration, frame.time_base = number, 1, 1 / canvas.rate
            frame.pict_type = PictureType.NONE  # or the encoder would copy the source's choice of keyframes
            yield frame

    return _encoded(stream, numbered())


def encoded_sound(
    output: OutputContainer, chunks: Iterable[Samples], layout: str, bit_rate: int, rate: int = LISTENING_RATE
) -> Iterator[av.Packet]:
    """The same for sound, from chunks of [channels, samples] or of mono samples."""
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
