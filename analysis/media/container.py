"""Opens a media file so that it can make FFmpeg read nothing but itself."""

from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from analysis.errors import NewsreelError
from analysis.media.sources import Atoms, Concatenation, Source, first_file, open_bytes

# These demuxers hold their own media. Playlists, concat lists and picture sequences name other files.
_FORMATS = (
    "mov,matroska,mpegts,mpeg,mpegvideo,mxf,gxf,dv,avi,asf,wtv,flv,live_flv,rm,"
    "mp3,aac,loas,ac3,eac3,dts,wav,w64,aiff,caf,au,flac,ogg,amr"
)
_OPTIONS = {
    "format_whitelist": _FORMATS,
    "protocol_whitelist": "file",
    "probesize": str(32 << 20),  # at most: a broadcast's sound may begin well after its pictures
    "analyzeduration": str(30 * av.time_base),
    "merge_pmt_versions": "1",  # a broadcaster who renumbers its streams is still sending the same programme
}


class NotMedia(NewsreelError):
    """Neither sound nor pictures can be read from the file."""


def open_media(source: Source | BinaryIO) -> InputContainer:
    """Of a clip's atoms this opens the first, which has the pictures if there are any."""
    file = first_file(source) if isinstance(source, Atoms | Concatenation) else source
    # The prefix keeps a name such as "concat:news.ts" or "18:00.mp3" from being taken for a protocol.
    name = f"file:{file}" if isinstance(file, Path) else file
    try:
        content = open_bytes(source) if isinstance(source, Concatenation) else name
        return av.open(content, "r", container_options=dict(_OPTIONS), metadata_errors="ignore")
    except (av.FFmpegError, OSError) as error:
        raise NotMedia(_failure_message(file)) from error


def sound_file(source: Source, track: int) -> Source:
    return source.files[track] if isinstance(source, Atoms) else source


def sound_stream(container: InputContainer, source: Source, track: int) -> Any:
    """The container is that of the track's `sound_file`."""
    return container.streams.audio[0] if isinstance(source, Atoms) else container.streams[track]


def _failure_message(source: Path | BinaryIO) -> str:
    if not isinstance(source, Path):
        return "This is not audio or video in a format that Newsreel reads."
    try:
        with source.open("rb") as file:
            head = file.read(12)
    except OSError as error:
        return f"{source.name} cannot be read: {error.strerror}."
    if not head:
        return f"{source.name} is empty."
    if head.startswith(b"DVDVIDEO"):
        return f"{source.name} is only a DVD's index. Add the disc's folder, or its VOB files from VTS_01_1.VOB on."
    if head[4:8] == b"ftyp":
        return (
            f"{source.name} is an MP4 or MOV file whose index is missing or damaged, "
            "as when a recording or a copy is interrupted. Copy it again, or repair it."
        )
    return f"{source.name} is not audio or video in a format that Newsreel reads."
