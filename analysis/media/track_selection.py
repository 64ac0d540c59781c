"""Chooses the sound track that carries the programme's speech."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream

from analysis.media.audio import SAMPLE_RATE, resampled_blocks
from analysis.media.container import open_media
from analysis.media.downmix import Samples, to_mono
from analysis.media.info import MediaInfo
from analysis.media.packets import DamageLog, decode, demux

_EXCERPT_COUNT = 8
_EXCERPT_SECONDS = 4
_MAX_EXCERPT_PACKETS = 50_000  # in case an excerpt's clock stands still
_MIN_SPEECH_SHARE = 0.5  # a track with this share of the best one's speech is as good
_SECONDARY_TRACK = Disposition.visual_impaired | Disposition.descriptions | Disposition.comment | Disposition.dub


def track_with_speech(path: Path, info: MediaInfo) -> int:
    """Chooses a track by running VAD on excerpts from all through the file.

    Among tracks with speech, the broadcaster's main one wins.
    """
    with open_media(path) as container:
        streams = [container.streams[track.index] for track in info.sound_tracks]
        excerpts = _excerpts(container, streams, info)
        speech = {stream.index: _speech_frames(excerpts[stream.index]) for stream in streams}
        if not any(speech.values()):
            speech = {index: float(np.abs(samples).sum()) for index, samples in excerpts.items()}
        candidates = [stream for stream in streams if speech[stream.index] >= _MIN_SPEECH_SHARE * max(speech.values())]
        return min(candidates, key=_priority).index


def _priority(stream: Stream) -> tuple[bool, bool]:
    return bool(stream.disposition & _SECONDARY_TRACK), not stream.disposition & Disposition.default


def _excerpts(container: InputContainer, streams: list[Stream], info: MediaInfo) -> dict[int, Samples]:
    count = _EXCERPT_COUNT if info.duration > _EXCERPT_COUNT * _EXCERPT_SECONDS else 1
    seconds = _EXCERPT_COUNT * _EXCERPT_SECONDS / count
    parts: dict[int, list[Samples]] = {stream.index: [np.zeros(0, np.float32)] for stream in streams}
    for step in range(count):
        if count > 1:
            with suppress(av.FFmpegError):
                container.seek(int((info.origin + info.duration * (step + 0.5) / count) * av.time_base))
        read = _read(container, streams, seconds)
        for stream in streams:
            stream.codec_context.flush_buffers()
            frames = decode(stream, read[stream.index], DamageLog("sound", None))
            parts[stream.index] += [block for _, block in resampled_blocks(frames, SAMPLE_RATE, to_mono)]
    return {index: np.concatenate(found) for index, found in parts.items()}


def _read(container: InputContainer, streams: list[Stream], seconds: float) -> dict[int, list[av.Packet]]:
    read: dict[int, list[av.Packet]] = defaultdict(list)
    for _, packet in zip(range(_MAX_EXCERPT_PACKETS), demux(container, streams), strict=False):
        own = read[packet.stream_index]
        own.append(packet)
        if abs((packet.pts or 0) - (own[0].pts or 0)) * packet.time_base > seconds:
            break
    return read


def _speech_frames(samples: Samples) -> float:
    if np.abs(samples).max(initial=0.0) < 1e-3:
        return 0.0
    from analysis.speech.windows import speech_windows  # here, so that probing a plain file loads no ONNX Runtime

    return sum(float(window.speech.sum()) for window in speech_windows([samples]))
