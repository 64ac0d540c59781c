"""Reads the timecode that MPEG-1 and MPEG-2 video carry at the head of each group of pictures (ISO/IEC 13818-2)."""

from collections.abc import Iterator
from itertools import islice

from analysis.media.container import open_media
from analysis.media.info import MediaInfo
from analysis.media.packets import read_packets, time_of
from analysis.media.sources import Source
from analysis.media.timecode import Timecode, is_ntsc

GOP_CODECS = frozenset({"mpeg1video", "mpeg2video"})
_GOP_START = b"\0\0\1\xb8"
_PICTURE_START = b"\0\0\1\0"
_HEADER_BYTES = 2048  # of a packet, within which its picture starts
_MAX_PACKETS = 900
_GROUPS_COMPARED = 3
_MAX_DISAGREEMENT_FRAMES = 5  # Pictures with repeated fields last longer than they count.


def gop_timecode(source: Source, info: MediaInfo) -> str:
    """Returns the label of our second 0.

    It is empty if the encoder was given no timecode, and so counts from zero or stamps every group alike.
    """
    groups = list(islice(_groups(source, info), _GROUPS_COMPARED))
    if not groups or not groups[0][0].first_frame:
        return ""
    starts = [timecode.first_frame - frames for timecode, frames in groups]
    return groups[0][0].label_of(starts[0]) if max(starts) - min(starts) <= _MAX_DISAGREEMENT_FRAMES else ""


def _groups(source: Source, info: MediaInfo) -> Iterator[tuple[Timecode, int]]:
    """Yields each group's timecode, and the frames from our second 0 to the first picture that the group shows."""
    assert info.video_track is not None
    with open_media(source) as container:
        for packet in islice(read_packets(container, info, info.video_track), _MAX_PACKETS):
            group = bytes(memoryview(packet)[:_HEADER_BYTES]).partition(_GOP_START)[2]
            picture = group[4:].partition(_PICTURE_START)[2]
            if len(picture) < 2 or packet.pts is None:
                continue
            bits = int.from_bytes(group[:4])
            hour, minute, second, frame = bits >> 26 & 31, bits >> 20 & 63, bits >> 13 & 63, bits >> 7 & 63
            if hour > 23 or max(minute, second) > 59 or frame >= round(info.frame_rate):
                return
            timecode = Timecode(info.frame_rate, bool(bits >> 31) and is_ntsc(info.frame_rate))
            # An open group shows some pictures before the one that it stores first.
            shown_before = int.from_bytes(picture[:2]) >> 6
            frames = round((time_of(packet) or 0.0) * info.frame_rate) - shown_before
            yield timecode.starting_at(f"{hour}:{minute}:{second}:{frame}"), frames
