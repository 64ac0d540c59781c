"""Notices teletext in a broadcast capture. PyAV's wheel has no decoder for it, since that is in libzvbi."""

from itertools import islice

from analysis.media.container import open_media
from analysis.media.info import MediaInfo
from analysis.media.packets import demux
from analysis.media.sources import Source

_BROADCAST_CONTAINERS = ("mpegts", "wtv")
_PACKETS_SEARCHED = 5000
_ARIB_DATA_IDENTIFIERS = (0x80, 0x81)  # Teletext's packets start with 0x10 to 0x1F.
_NOTICE = (
    "It has teletext, whose subtitles Newsreel cannot decode. To use them, save them with CCExtractor as an .srt file "
    "of the same name beside it, and add that."
)


def teletext_notices(path: Source, info: MediaInfo) -> list[str]:
    """PyAV does not name a codec that it lacks. A broadcast's only other such subtitles are ARIB's."""
    unnamed = [track.index for track in info.subtitle_tracks if not track.codec]
    if not unnamed or info.container not in _BROADCAST_CONTAINERS:
        return []
    with open_media(path) as container:
        packets = islice(demux(container, list(container.streams)), _PACKETS_SEARCHED)
        first = next((packet for packet in packets if packet.stream_index in unnamed), None)
        return [] if first and bytes(first)[0] in _ARIB_DATA_IDENTIFIERS else [_NOTICE]
