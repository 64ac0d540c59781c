"""Reads the captions inside a media file: subtitle tracks, and CEA-608 in the video. No picture is decoded."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import av

from analysis.captions.cea608 import cc_data_cues
from analysis.captions.formats import voice_tag
from analysis.captions.read import transcript_of_cues
from analysis.media.container import open_media
from analysis.media.info import MediaInfo
from analysis.media.packets import demux, end_of, read_packets, time_of
from analysis.media.sources import Source
from analysis.text.language import language_code
from analysis.timeline import Passage, Seconds, Transcript

_CEA608_VIDEO_CODECS = frozenset({"h264", "hevc", "mpeg2video"})
_TEXT_CODECS = frozenset({"subrip", "srt", "mov_text", "webvtt", "ass", "ssa", "text"})
# This opens the caption data of a picture (ATSC A/53), which is sent even while there are no words.
_A53_MARKER = b"GA94\x03"
_PROBE_POSITIONS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9)  # shares of a file at which to look for it
_PACKETS_PER_PROBE = 60


def embedded_captions(path: Source, info: MediaInfo) -> Transcript | None:
    """Returns the fullest captions in the language of the sound, or None if the file has none."""
    texts = [track.index for track in info.subtitle_tracks if track.codec in _TEXT_CODECS]
    line21 = [track.index for track in info.subtitle_tracks if track.codec == "eia_608"]
    video = [info.video_track] if info.video_track is not None and _carries_captions(path, info) else []
    if not (texts or line21 or video):
        return None
    cues: dict[int, list[Passage]] = defaultdict(list)
    frames: dict[int, list[tuple[Seconds, bytes]]] = defaultdict(list)
    with open_media(path) as container:
        for packet in read_packets(container, info, *texts, *line21, *video):
            track, at = packet.stream_index, time_of(packet)
            if at is None:
                continue
            if track in texts:
                cues[track] += _subtitles(packet, at)
            elif triplets := _cc_data(bytes(packet)) if track in video else bytes(packet):
                frames[track].append((at, triplets))
    for track, found in frames.items():
        cues[track] = cc_data_cues(sorted(found, key=lambda frame: frame[0]))
    spoken = next((language_code(track.language) for track in info.sound_tracks if track.index == info.sound_track), "")
    transcripts = [transcript for transcript in map(transcript_of_cues, cues.values()) if transcript.words]
    most = max((len(transcript.words) for transcript in transcripts), default=0)
    full = [transcript for transcript in transcripts if len(transcript.words) >= most / 3]  # not just the forced lines
    return max(full, key=lambda each: (each.language == (spoken or "en"), len(each.words)), default=None)


def _carries_captions(path: Source, info: MediaInfo) -> bool:
    if info.video_codec not in _CEA608_VIDEO_CODECS or info.video_track is None:
        return False
    with open_media(path) as container:
        stream = container.streams[info.video_track]
        for share in _PROBE_POSITIONS:
            if share:
                with suppress(av.FFmpegError, OverflowError):
                    container.seek(int((info.origin + share * info.duration) * av.time_base))
            if any(_A53_MARKER in bytes(packet) for packet in islice(demux(container, [stream]), _PACKETS_PER_PROBE)):
                return True
    return False


def _cc_data(coded: bytes) -> bytes:
    """Returns the `cc_data` triplets of a coded picture, whose two fields may each bring some."""
    triplets = b""
    at = coded.find(_A53_MARKER)
    while at >= 0:
        data = coded[at + len(_A53_MARKER) : at + 160].replace(b"\0\0\3", b"\0\0")  # as H.264 and HEVC escape two zeros
        if data and data[0] & 0x40:
            size = 3 * (data[0] & 0x1F)
            triplets += data[2 : 2 + size].ljust(size, b"\0")
        at = coded.find(_A53_MARKER, at + len(_A53_MARKER))
    return triplets


def _subtitles(packet: Any, at: Seconds) -> Iterator[Passage]:
    """Yields a packet's cues. FFmpeg decodes every kind of text track to an ASS event."""
    with suppress(av.FFmpegError):
        for subtitle in packet.decode():
            *columns, text = subtitle.ass.decode(errors="replace").split(",", 8)
            plain = re.sub(r"\{[^{}]*\\p[1-9].*?(?:\\p0[^{}]*\}|$)|\{[^{}]*\}", "", text)  # drawings, and styles
            plain = re.sub(r"\\[Nn]", "\n", plain).replace("\\h", " ")
            yield Passage(voice_tag(columns[3]) + html.escape(plain), at, end_of(packet))
