"""Everything that is learnt from a recording's pictures, on one decode."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from analysis.cores import threads
from analysis.media.frames import Picture, frames, picture
from analysis.media.info import MediaInfo
from analysis.timeline import Pictures, Progress, Seconds, no_progress
from analysis.vision.keyframes import keyframe_file
from analysis.vision.lines import LineReader
from analysis.vision.screen_text import screen_text
from analysis.vision.settings import with_settings
from analysis.vision.shots import ShotCutter
from analysis.vision.similar import DIMENSIONS, Vectors, save_signatures, signature
from analysis.vision.thumbnails import thumbnail

JPEG_QUALITY = 82


def watch(
    path: Path, info: MediaInfo, folder: Path, progress: Progress = no_progress, problems: list[str] | None = None
) -> Pictures:
    """Writes the keyframes and their signatures into `folder`."""
    cv2.setNumThreads(threads())
    folder.mkdir(parents=True, exist_ok=True)
    signed: dict[Seconds, Vectors] = {}

    def keep(time: Seconds, keyframe: Picture) -> None:
        _, jpeg = cv2.imencode(".jpg", keyframe, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
        keyframe_file(folder, time).write_bytes(jpeg.tobytes())
        signed[time] = signature(keyframe)

    cutter, reader = ShotCutter(keep), LineReader()
    time, reported = 0.0, -1
    for time, frame in frames_to_watch(path, info, problems):
        sized = _sized(frame, info)
        cutter.see(time, thumbnail(frame), sized)
        reader.see(time, sized)
        if int(time) > reported:
            reported = int(time)
            progress(min(time / info.duration, 1.0))

    end = max(info.duration, time + 0.001)
    shots = cutter.finish(end)
    times, vectors = list(signed), np.array(list(signed.values()), np.float32).reshape(-1, DIMENSIONS)
    save_signatures(folder, times, vectors)
    progress(1.0)
    return Pictures(with_settings(shots, times, vectors), screen_text(reader.finish(end), shots))


def frames_to_watch(
    path: Path, info: MediaInfo, problems: list[str] | None = None
) -> Iterator[tuple[Seconds, av.VideoFrame]]:
    """Skipping the frames that no other depends on saves a third of the decoding. Encoders seldom put a cut on one."""
    return frames(path, info, problems, sparse=info.frame_rate > 20)


def _sized(frame: av.VideoFrame, info: MediaInfo) -> Callable[[int], Picture]:
    """The frame as shown, by the length of its longer side. Most frames are never converted."""
    made: dict[int, Picture] = {}

    def sized(size: int) -> Picture:
        if size not in made:
            made[size] = picture(frame, info, max(1, size * info.width // max(info.width, info.height)))
        return made[size]

    return sized
