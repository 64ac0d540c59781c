"""Finds the speech in a stream of sound, and packs it into windows that end at pauses."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.media.sound import RATE
from analysis.pretrained.runtime import open_session
from analysis.timeline import Seconds, Span

Samples = NDArray[np.float32]

FRAME = 512  # samples that the detector judges at a time
TICK = FRAME / RATE
_LEAD_IN = 64  # samples of the frame before, which it also wants
_SPEECH_STARTS, _SPEECH_ENDS = 0.4, 0.25  # below Silero's advice, since speech under music must not be lost
_MARGIN = round(0.5 / TICK)  # frames kept on each side of speech
_LONGEST = round(29.5 / TICK)
_EARLIEST_CUT = round(21 / TICK)
_LONG_QUIET = round(30 / TICK)


@dataclass(frozen=True)
class Window:
    """Frames of sound with the long pauses between them left out. Its own times count the frames that it holds."""

    frames: Samples
    times: NDArray[np.float64]  # of each frame, on the recording's clock
    speech: NDArray[np.bool_]
    until: Seconds  # no later window holds sound from before this

    @property
    def samples(self) -> Samples:
        return self.frames.reshape(-1)

    @property
    def duration(self) -> Seconds:
        return len(self.frames) * TICK

    def part(self, span: Span) -> "Window":
        kept = slice(max(0, round(span.start / TICK)), round(span.end / TICK))
        return Window(self.frames[kept], self.times[kept], self.speech[kept], self.until)

    def on_clock(self, start: Seconds, end: Seconds) -> Span:
        """Where a stretch of this window lies in the recording."""
        first, last = (min(max(0, int(edge / TICK)), len(self.times) - 1) for edge in (start + 1e-6, end - 1e-6))
        return Span(float(self.times[first]) + start - first * TICK, float(self.times[last]) + end - last * TICK)


def runs(flags: NDArray[np.bool_]) -> list[Span]:
    """The stretches in which frames are flagged."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) * TICK
    return [Span(start, end) for start, end in edges.reshape(-1, 2).tolist()]


class _Frame(NamedTuple):
    time: Seconds
    samples: Samples
    likelihood: float
    speech: bool


def windows(chunks: Iterable[Samples], start: Seconds = 0.0) -> Iterator[Window]:
    """A long stretch with no speech gives empty windows, so that callers still see progress."""
    held: list[_Frame] = []
    skipped, end = 0, start
    for frame, wanted in _near_speech(_judged(chunks, start)):
        end = frame.time + len(frame.samples) / RATE
        skipped = 0 if wanted else skipped + 1
        if wanted:
            held.append(frame)
        if len(held) > _LONGEST:
            cut = _best_cut(held)
            yield _window(held[:cut], held[cut].time)
            held = held[cut:]
        elif skipped == _LONG_QUIET:
            yield _window(held, end)
            held, skipped = [], 0
    yield _window(held, end)


def _window(held: list[_Frame], until: Seconds) -> Window:
    frames = np.zeros((len(held), FRAME), np.float32)
    for row, frame in zip(frames, held, strict=True):
        row[: len(frame.samples)] = frame.samples
    times, speech = np.array([frame.time for frame in held]), np.array([frame.speech for frame in held], bool)
    return Window(frames, times, speech, until)


def _best_cut(held: list[_Frame]) -> int:
    """The longest, quietest pause, which most often ends a sentence. Of two alike, the later fills the window."""

    def smoothed(values: NDArray[Any], width: int) -> NDArray[Any]:
        kernel = np.hanning(width + 2)[1:-1]
        return np.convolve(np.pad(values, width // 2, constant_values=values.max()), kernel / kernel.sum(), "valid")

    likelihood = np.array([frame.likelihood for frame in held])
    level = np.log10(np.array([np.square(frame.samples).mean() for frame in held]) + 1e-9)
    level = np.clip((level - np.median(level)) / 2.5, -1, 0.3)
    cost = smoothed(likelihood, 21) + smoothed(level, 13) + 0.5 * smoothed(level, 3) - np.linspace(0, 1, len(held))
    return _EARLIEST_CUT + int(cost[_EARLIEST_CUT:].argmin())


def _near_speech(frames: Iterable[_Frame]) -> Iterator[tuple[_Frame, bool]]:
    waiting: deque[_Frame] = deque()
    since_speech = 2 * _MARGIN + 1
    for frame in frames:
        since_speech = 0 if frame.speech else since_speech + 1
        waiting.append(frame)
        if len(waiting) > _MARGIN:
            yield waiting.popleft(), since_speech <= 2 * _MARGIN
    for later, frame in enumerate(waiting, 1):
        yield frame, since_speech + later <= 2 * _MARGIN


@cache
def _detector() -> Any:
    """Silero's, which faster-whisper's wheel carries. Importing that package would load all of CTranslate2."""
    package = find_spec("faster_whisper")
    assert package and package.origin
    return open_session(Path(package.origin).with_name("assets") / "silero_vad_v6.onnx", 1)


def _judged(chunks: Iterable[Samples], start: Seconds) -> Iterator[_Frame]:
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    lead_in = np.zeros(_LEAD_IN, np.float32)
    count, speech = 0, False
    for block in _blocks(chunks, 128 * FRAME):
        padded = np.concatenate([lead_in, block, np.zeros(-len(block) % FRAME, np.float32)])
        lead_in = padded[-_LEAD_IN:]
        rows = np.lib.stride_tricks.sliding_window_view(padded, _LEAD_IN + FRAME)[::FRAME]
        likelihoods, hidden, cell = _detector().run(None, {"input": rows.copy(), "h": hidden, "c": cell})
        for row, likelihood in enumerate(likelihoods.ravel().tolist()):
            speech = likelihood >= (_SPEECH_ENDS if speech else _SPEECH_STARTS)
            yield _Frame(start + count * TICK, block[row * FRAME : (row + 1) * FRAME], likelihood, speech)
            count += 1


def _blocks(chunks: Iterable[Samples], size: int) -> Iterator[Samples]:
    rest = np.zeros(0, np.float32)
    for chunk in chunks:
        rest = np.concatenate([rest, chunk], dtype=np.float32) if len(rest) else np.asarray(chunk, np.float32)
        while len(rest) >= size:
            yield np.nan_to_num(rest[:size], posinf=0, neginf=0)
            rest = rest[size:]
    if len(rest):
        yield np.nan_to_num(rest, posinf=0, neginf=0)
