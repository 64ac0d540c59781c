"""The file that the player gets: the original if it will do, a remux if that is enough, and else a transcode."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import OutputContainer

from analysis.media.browsers import copyable_codecs, fits, seeks_as_it_is
from analysis.media.canvas import at_steady_rate, canvas_for, fitted
from analysis.media.frames import frames
from analysis.media.info import MediaInfo
from analysis.media.mix import to_mono, to_stereo
from analysis.media.remux import CannotCopy, copied
from analysis.media.sound import mixed_sound
from analysis.media.writing import LISTENING_RATE, encoded_pictures, encoded_sound, interleave, writing
from analysis.timeline import Progress, no_progress

_LARGEST = 960, 540  # one field of 1080i, so the commonest broadcast format needs no deinterlacer
_X264 = {"preset": "superfast", "crf": "26"}
_BITS_A_CHANNEL = 56_000


def make_playable(path: Path, info: MediaInfo, folder: Path, progress: Progress = no_progress) -> Path | None:
    """Writes `playable.mp4`, `.m4a` or `.webm` into the folder. None means that the original will do."""
    chosen = [index for index in (info.video_track, info.sound_track) if index is not None]
    codecs = copyable_codecs(path, info)
    if all(fits(info.container, codecs.get(index)) for index in chosen) and seeks_as_it_is(path, info):
        return None
    if all(fits("matroska", codecs.get(index)) for index in chosen) and info.container == "matroska":
        target, copies = folder / "playable.webm", chosen
    else:
        target, copies = _mp4_in(folder, info), [index for index in chosen if fits("mov", codecs.get(index))]
    if copies:
        # A muxer that refuses a stream says so with one of these. Encoding anew is the cure for all of them.
        with suppress(CannotCopy, av.error.InvalidDataError, av.error.ArgumentError):
            return _written(path, info, target, copies, progress)
    return _written(path, info, _mp4_in(folder, info), [], progress)


def _mp4_in(folder: Path, info: MediaInfo) -> Path:
    return folder / ("playable.mp4" if info.kind == "video" else "playable.m4a")


def _written(path: Path, info: MediaInfo, target: Path, copies: list[int], progress: Progress) -> Path:
    with writing(target) as output:
        streams = [
            copied(output, path, info, index) if index in copies else encode(output, path, info)
            for index, encode in ((info.video_track, _new_pictures), (info.sound_track, _new_sound))
            if index is not None
        ]
        interleave(output, streams, info.duration, progress)
    return target


def _new_pictures(output: OutputContainer, path: Path, info: MediaInfo) -> Iterator[av.Packet]:
    canvas = canvas_for(info, *_LARGEST)
    steady = at_steady_rate(frames(path, info), canvas.rate)
    return encoded_pictures(output, fitted(steady, info, canvas), canvas, **_X264)


def _new_sound(output: OutputContainer, path: Path, info: MediaInfo) -> Iterator[av.Packet]:
    if any(track.index == info.sound_track and track.channels == 2 for track in info.sound_tracks):
        return encoded_sound(output, mixed_sound(path, info, LISTENING_RATE, to_stereo), "stereo", 2 * _BITS_A_CHANNEL)
    return encoded_sound(output, mixed_sound(path, info, LISTENING_RATE, to_mono), "mono", _BITS_A_CHANNEL)
