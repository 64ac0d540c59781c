"""Holds what probing finds out about a media file. The archive stores it as JSON."""

from dataclasses import dataclass, field
from typing import Literal

from analysis.timeline import Seconds


@dataclass(frozen=True)
class Track:
    index: int  # of the stream in its file
    codec: str
    language: str = ""  # as the file gives it, usually ISO 639-2
    title: str = ""
    channels: int = 0


@dataclass(frozen=True)
class MediaInfo:
    kind: Literal["video", "audio"]
    container: str  # FFmpeg's short name, such as "mov", "matroska" or "mpegts"
    duration: Seconds = 0.0
    origin: Seconds = 0.0  # the file's own timestamp at our second 0
    seeks_exactly: bool = True  # otherwise a place is reached by skipping packets, without decoding them
    video_track: int | None = None
    video_codec: str = ""
    width: int = 0  # as shown: upright, in square pixels
    height: int = 0
    pixel_aspect: float = 1.0
    rotation: int = 0  # degrees anticlockwise that make the pictures upright
    interlaced: bool = False
    frame_rate: float = 0.0
    sound_tracks: list[Track] = field(default_factory=list)
    sound_track: int | None = None  # the index of the chosen one
    subtitle_tracks: list[Track] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)  # names in lower case
    timecode: str = ""  # of the first frame, such as "10:00:00:00", or "01:00:00;00" for drop-frame
    problems: list[str] = field(default_factory=list)  # sentences for the user
