"""Makes small media files for tests, in any container and codec, with PyAV alone.

write_media(folder / "news.ts", Video(cards(2.0, 3.0), "mpeg2video"), Audio(say("Good evening."), "mp2", 48_000))
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer
from av.stream import Disposition
from numpy.typing import NDArray

SAMPLE_RATE = 16_000  # Hz
FRAME_RATE = 25  # frames a second
_COLOURS = [(200, 40, 40), (40, 90, 200), (40, 170, 80), (230, 200, 50), (150, 60, 180), (40, 190, 200)]
_FAST_ENCODER_OPTIONS = {
    "libx264": {"preset": "veryfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx": {"deadline": "realtime"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


def _unchanged(seconds: float) -> float | None:
    return seconds


@dataclass
class Video:
    pictures: Iterable[NDArray[np.uint8]]  # RGB
    codec: str = "libx264"
    rate: Fraction | int = FRAME_RATE
    pixels: str = "yuv420p"
    pixel_aspect: Fraction | None = None
    rotation: int = 0
    options: dict[str, str] = field(default_factory=dict)
    retime: Callable[[float], float | None] = _unchanged  # a frame's new time, or None to leave it out
    disposition: int = 0


@dataclass
class Audio:
    samples: NDArray[Any]  # at 16 kHz: mono, or [channels, samples]
    codec: str = "aac"
    rate: int = SAMPLE_RATE
    layout: str = ""  # by default the usual one for the number of channels
    options: dict[str, str] = field(default_factory=dict)
    retime: Callable[[float], float | None] = _unchanged  # a packet's new time, or None to lose it
    disposition: int = 0
    tags: dict[str, str] = field(default_factory=dict)


def write_media(
    path: Path, *tracks: Video | Audio, container: str | None = None, tags: dict[str, str] | None = None, **options: str
) -> Path:
    """Writes the tracks to a file.

    The container follows the suffix unless it is named. `options` go to the muxer: `output_ts_offset="3600"`.
    """
    with av.open(f"file:{path}", "w", format=container, container_options=options) as output:
        output.metadata.update(tags or {})
        streams = [_video(output, track) if isinstance(track, Video) else _audio(output, track) for track in tracks]
        for packet in heapq.merge(*streams, key=lambda packet: (packet.dts or 0) * packet.time_base):
            output.mux(packet)
    return path


def _video(output: OutputContainer, video: Video) -> Iterator[av.Packet]:
    pictures = list(video.pictures)
    height, width = pictures[0].shape[:2]
    options = {"g": "12", "threads": "1", **_FAST_ENCODER_OPTIONS.get(video.codec, {"qmax": "8"}), **video.options}
    stream: Any = output.add_stream(video.codec, video.rate, options, width=width, height=height)
    stream.pix_fmt, stream.disposition = video.pixels, Disposition(video.disposition)
    if video.pixel_aspect:
        stream.codec_context.sample_aspect_ratio = video.pixel_aspect
    if video.rotation:
        stream.set_display_rotation(video.rotation)

    def encoded() -> Iterator[av.Packet]:
        for number, picture in enumerate(pictures):
            if (at := video.retime(float(number / video.rate))) is not None:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
                frame.pts, frame.time_base = round(at * video.rate), 1 / Fraction(video.rate)
                yield from stream.encode(frame)
        yield from stream.encode(None)

    return encoded()


def _audio(output: OutputContainer, audio: Audio) -> Iterator[av.Packet]:
    channels = np.atleast_2d(audio.samples).astype(np.float32)
    layout = audio.layout or f"{len(channels)}c"
    options = {"strict": "experimental", "aac_coder": "fast", **audio.options}
    stream: Any = output.add_stream(audio.codec, audio.rate, options, layout=layout)
    stream.disposition = Disposition(audio.disposition)
    stream.metadata.update(audio.tags)

    def encoded() -> Iterator[av.Packet]:
        for start in range(0, channels.shape[1], SAMPLE_RATE // 25):
            interleaved = channels[:, start : start + SAMPLE_RATE // 25].T.reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(interleaved), "flt", layout)
            frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, start, Fraction(1, SAMPLE_RATE)
            yield from stream.encode(frame)
        yield from stream.encode(None)

    def retimed() -> Iterator[av.Packet]:
        for packet in encoded():
            if (at := audio.retime(float((packet.pts or 0) * packet.time_base))) is not None:
                packet.pts = packet.dts = round(at / packet.time_base)
                yield packet

    return retimed()


def cards(*lengths: float, size: tuple[int, int] = (160, 90), rate: float = FRAME_RATE) -> list[NDArray[np.uint8]]:
    """Returns a shot of each length in seconds. Each has its own colour, and a white square at the top left."""
    width, height = size
    pictures = []
    for number, length in enumerate(lengths):
        card = np.full((height, width, 3), _COLOURS[number % len(_COLOURS)], np.uint8)
        card[: height // 4, : height // 4] = 255
        pictures += [card] * round(length * rate)
    return pictures


def card_number(rgb: NDArray[np.uint8]) -> int:
    """Returns which shot of `cards` a picture shows."""
    centre = rgb[rgb.shape[0] // 2, rgb.shape[1] // 2].astype(int)
    return int(np.abs(np.array(_COLOURS) - centre).sum(axis=1).argmin())


def tone(seconds: float, hertz: float = 1000.0, level: float = 0.3) -> NDArray[np.float32]:
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE)).astype(
        np.float32
    )


def beeps(seconds: float, *times: float) -> NDArray[np.float32]:
    """Returns silence, with a fifth of a second of tone at each of the times."""
    samples, beep = np.zeros(round(seconds * SAMPLE_RATE), np.float32), tone(0.2)
    for at in times:
        samples[round(at * SAMPLE_RATE) :][: len(beep)] = beep
    return samples


def beep_times(chunks: Iterable[NDArray[np.float32]]) -> list[float]:
    """Returns where sound begins after a silence, in 16 kHz chunks."""
    loud = np.flatnonzero(np.abs(np.concatenate([np.zeros(0), *chunks])) > 0.1)
    return (loud[np.diff(loud, prepend=-SAMPLE_RATE) > SAMPLE_RATE // 10] / SAMPLE_RATE).tolist()


def join_files(path: Path, *parts: Path) -> Path:
    """Joins files byte after byte, as a recorder that was stopped and started does."""
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path
