"""Cuts pieces out of recordings and joins them into one file: a clip, a reel or a skim."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from analysis.errors import NewsreelError
from analysis.media.canvas import Canvas, at_steady_rate, canvas_for, fitted
from analysis.media.frames import frames
from analysis.media.info import MediaInfo
from analysis.media.limits import MAX_RENDER_HOURS, OverLimit
from analysis.media.mix import Samples, to_stereo
from analysis.media.probe import probe
from analysis.media.sound import RATE, mixed_sound, sound
from analysis.media.waveform import waveform
from analysis.media.writing import LISTENING_RATE, encoded_pictures, encoded_sound, interleave, writing
from analysis.timeline import Progress, Seconds, Span, no_progress

_LARGEST = 1280, 720
_X264 = {"preset": "superfast", "crf": "21", "mbtree": "1", "rc-lookahead": "10"}  # looking ahead keeps the file small
_BIT_RATE = 128_000
_FADE = LISTENING_RATE // 200  # samples; enough to take the click out of a join
_SHORTEST = 0.04
_BAR_PITCH = 8  # pixels
_CARD_COLOUR, _BAR_COLOUR = (18, 26, 42), (120, 170, 235)


class NothingToRender(NewsreelError):
    """No piece lies within its recording."""


class _Piece(NamedTuple):
    path: Path
    info: MediaInfo
    start: Seconds
    length: Seconds


def render(
    pieces: list[tuple[Path, Span]],
    target: Path,
    audio_only: bool = False,
    *,
    infos: Mapping[Path, MediaInfo] | None = None,
    progress: Progress = no_progress,
) -> None:
    """Writes an MP4, exact to the frame. It takes the shape of its largest source; radio shows as its waveform.

    `infos` saves probing these paths again, and carries a user's choice of sound track.
    """
    known = {path: (infos or {}).get(path) or probe(path) for path in {path for path, _ in pieces}}
    cut = [piece for path, span in pieces if (piece := _within(path, known[path], span)).length >= _SHORTEST]
    total = sum(piece.length for piece in cut)
    if not cut:
        raise NothingToRender("The chosen stretch is empty, or lies outside its recording.")
    if total > MAX_RENDER_HOURS * 3600:
        raise OverLimit(f"A clip or reel can last {MAX_RENDER_HOURS} hours at most.")
    videos = [piece.info for piece in cut if piece.info.kind == "video" and not audio_only]
    with writing(target) as output:
        streams = []
        if videos:
            canvas = canvas_for(max(videos, key=lambda info: info.width * info.height), *_LARGEST)
            shown = (frame for piece, count in _counted(cut, canvas.rate) for frame in _pictures(piece, count, canvas))
            streams.append(encoded_pictures(output, shown, canvas, **_X264))
        heard = (chunk for piece, count in _counted(cut, LISTENING_RATE) for chunk in _sound(piece, count))
        streams.append(encoded_sound(output, heard, "stereo", _BIT_RATE))
        interleave(output, streams, total, progress)


def _within(path: Path, info: MediaInfo, span: Span) -> _Piece:
    start = max(0.0, span.start)
    return _Piece(path, info, start, min(span.end, info.duration) - start)


def _counted(pieces: list[_Piece], rate: Fraction | int) -> Iterator[tuple[_Piece, int]]:
    """Rounds the joins, not the lengths, so that sound and pictures cannot drift apart over many pieces."""
    joins = (round(at * rate) for at in accumulate((piece.length for piece in pieces), initial=0.0))
    return zip(pieces, (end - start for start, end in pairwise(joins)), strict=True)


def _sound(piece: _Piece, count: int) -> Iterator[Samples]:
    chunks = mixed_sound(piece.path, piece.info, LISTENING_RATE, to_stereo, piece.start)
    silence, done = np.zeros((2, LISTENING_RATE), np.float32), 0
    while done < count:
        chunk = next(chunks, silence)[:, : count - done]
        positions = np.arange(done, done + chunk.shape[1])
        yield chunk * np.minimum(1, np.minimum(positions, count - positions) / _FADE).astype(np.float32)
        done += chunk.shape[1]


def _pictures(piece: _Piece, count: int, canvas: Canvas) -> Iterator[av.VideoFrame]:
    steady = at_steady_rate(frames(piece.path, piece.info, start=piece.start), canvas.rate, piece.start)
    source, frame = fitted(islice(steady, count), piece.info, canvas), None
    for _ in range(count):  # the last picture is held if the sound outlasts it
        frame = next(source, frame) or _waveform_card(piece, canvas)
        yield frame


def _waveform_card(piece: _Piece, canvas: Canvas) -> av.VideoFrame:
    def heard() -> Iterator[Samples]:
        left = round(piece.length * RATE)
        for chunk in sound(piece.path, piece.info, piece.start):
            yield chunk[:left]
            if (left := left - len(chunk)) <= 0:
                return

    card = np.full((canvas.height, canvas.width, 3), _CARD_COLOUR, np.uint8)
    heights = waveform(heard(), max(1, canvas.width * 4 // 5 // _BAR_PITCH))
    left, middle = (canvas.width - len(heights) * _BAR_PITCH) // 2, canvas.height // 2
    for number, height in enumerate(heights):
        reach, edge = 1 + height * canvas.height // 500, left + number * _BAR_PITCH
        card[middle - reach : middle + reach, edge : edge + _BAR_PITCH // 2] = _BAR_COLOUR
    return av.VideoFrame.from_ndarray(card, "rgb24").reformat(format="yuv420p")
