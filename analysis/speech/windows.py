"""Packs the speech in a stream of sound into windows that end at pauses."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.media.mix import Samples
from analysis.media.sound import RATE
from analysis.speech.detector import FRAME, PERHAPS, TICK, Frame, audible, judged
from analysis.timeline import Seconds, Span

_MARGIN = round(0.5 / TICK)  # frames kept on each side of speech
_LONGEST = int(30 / TICK)
_LEAST_OVERLAP, _MOST_OVERLAP = round(0.8 / TICK), round(1.5 / TICK)
_EARLIEST_CUT = round(23 / TICK)
_LONG_QUIET = round(30 / TICK)


@dataclass(frozen=True)
class Window:
    """Frames of sound with the long pauses between them left out. Its own times count the frames that it holds."""

    frames: Samples
    times: NDArray[np.float64]  # of each frame, on the recording's clock
    likelihoods: NDArray[np.float64]  # of speech
    speech: NDArray[np.bool_]
    until: Seconds  # no later window holds sound from before this
    overlap: int = 0  # frames at its end that start the next window; they show whether a sentence ends at the cut

    @property
    def samples(self) -> Samples:
        return audible(self.frames.reshape(-1))

    @property
    def duration(self) -> Seconds:
        return len(self.frames) * TICK

    @property
    def spoken(self) -> Seconds:
        return int(self.speech.sum()) * TICK

    @property
    def perhaps_spoken(self) -> Seconds:
        return int((self.likelihoods >= PERHAPS).sum()) * TICK

    def levels(self) -> NDArray[np.float32]:
        """The loudness of each frame, in bels."""
        return np.log10(self.frames.var(axis=1) + 1e-9)

    def busyness(self) -> NDArray[np.float64]:
        """For each frame, how bad a place it is to cut. Long, quiet pauses are best: they most often end a sentence."""
        levels = self.levels()
        level = np.clip((levels - np.median(levels)) / 2.5, -1, 0.3)
        return _smoothed(self.likelihoods, 21) + _smoothed(level, 13) + 0.5 * _smoothed(level, 3)

    def phrases(self, longest: Seconds) -> list[Span]:
        """Cut again and again at the best pause, until no piece is longer than this."""
        busyness, least = self.busyness(), max(1, round(longest / 4 / TICK))

        def cut(first: int, end: int) -> list[Span]:
            if (end - first) * TICK <= longest or end - first <= 2 * least:
                return [Span(first * TICK, end * TICK)]
            middle = first + least + int(busyness[first + least : end - least].argmin())
            return cut(first, middle) + cut(middle, end)

        return cut(0, len(self.frames))

    def own(self) -> "Window":
        """Without the overlap."""
        return self.part(Span(0.0, (len(self.frames) - self.overlap) * TICK))

    def between_pauses(self, span: Span) -> Span:
        """Its inner edges drawn in to the quietest frame near them, to leave out the ends of the words next to it."""
        levels, reach = self.levels(), round(0.35 / TICK)
        first, end = round(span.start / TICK), round(span.end / TICK)
        if first > 0:
            first += int(levels[first : first + reach].argmin())
        if end < len(levels):
            end -= int(levels[end - reach // 2 : end][::-1].argmin())
        return Span(first * TICK, end * TICK)

    def part(self, span: Span) -> "Window":
        kept = slice(max(0, round(span.start / TICK)), round(span.end / TICK))
        return Window(self.frames[kept], self.times[kept], self.likelihoods[kept], self.speech[kept], self.until)

    def on_clock(self, start: Seconds, end: Seconds) -> Span:
        """Where a stretch of this window lies in the recording."""
        first, last = (min(max(0, int(edge / TICK)), len(self.times) - 1) for edge in (start + 1e-6, end - 1e-6))
        edges = (float(self.times[first]) + start - first * TICK, float(self.times[last]) + end - last * TICK)
        return Span(*(round(min(edge, self.until), 3) for edge in edges))


def _smoothed(values: NDArray[Any], width: int) -> NDArray[Any]:
    kernel = np.hanning(width + 2)[1:-1]
    return np.convolve(np.pad(values, width // 2, constant_values=values.max()), kernel / kernel.sum(), "valid")


def runs(flags: NDArray[np.bool_]) -> list[Span]:
    """The stretches in which frames are flagged."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) * TICK
    return [Span(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def windows(chunks: Iterable[Samples], start: Seconds = 0.0) -> Iterator[Window]:
    """A long stretch with no speech gives empty windows, so that callers still see progress."""
    held: list[Frame] = []
    skipped, end = 0, start
    for frame, wanted in _near_speech(judged(chunks, start)):
        end = frame.time + len(frame.samples) / RATE
        skipped = 0 if wanted else skipped + 1
        if wanted:
            held.append(frame)
        if len(held) == _LONGEST:
            # Of two pauses alike, the later fills the window.
            cost = _window(held, end).busyness() - np.linspace(0, 1, len(held))
            cut = _EARLIEST_CUT + int(cost[_EARLIEST_CUT:-_LEAST_OVERLAP].argmin())
            taken = held[: cut + _MOST_OVERLAP]
            yield replace(_window(taken, held[cut].time), overlap=len(taken) - cut)
            held = held[cut:]
        elif skipped == _LONG_QUIET:
            yield _window(held, end)
            held, skipped = [], 0
    yield _window(held, end)


def _window(held: list[Frame], until: Seconds) -> Window:
    frames = np.zeros((len(held), FRAME), np.float32)
    for row, frame in zip(frames, held, strict=True):
        row[: len(frame.samples)] = frame.samples
    times, likelihoods = np.array([frame.time for frame in held]), np.array([frame.likelihood for frame in held])
    return Window(frames, times, likelihoods, np.array([frame.speech for frame in held], bool), until)


def _near_speech(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    waiting: deque[Frame] = deque()
    since_speech = 2 * _MARGIN + 1
    for frame in frames:
        since_speech = 0 if frame.likelihood >= PERHAPS else since_speech + 1
        waiting.append(frame)
        if len(waiting) > _MARGIN:
            yield waiting.popleft(), since_speech <= 2 * _MARGIN
    for later, frame in enumerate(waiting, 1):
        yield frame, since_speech + later <= 2 * _MARGIN
