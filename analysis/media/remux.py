"""Copies a stream into another container without decoding it, with its times on the one clock."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import av
from av.container import OutputContainer

from analysis.media.container import open_media
from analysis.media.info import MediaInfo
from analysis.media.packets import read_packets

_SEQUENCE_HEADER = re.compile(rb"\x00\x00\x01[\x27\x47\x67](.+?)\x00+\x00\x01", re.DOTALL)
_MAX_FRAME_GAP_SECONDS = 0.3  # longer without a picture, a broadcast has lost some


class CannotCopy(Exception):
    """The stream turned out to be unfit for copying, so it must be encoded anew after all."""


def copy_stream(output: OutputContainer, path: Path, info: MediaInfo, index: int) -> Iterator[av.Packet]:
    """Adds a stream at once, and reads as its packets are asked for."""
    with open_media(path) as container:
        stream = output.add_stream_from_template(container.streams[index], opaque=True)

    def read() -> Iterator[av.Packet]:
        with open_media(path) as container:
            source = read_packets(container, info, index)
            if index == info.video_track:
                if info.problems:  # cut short, so its last picture is not whole
                    source = (packet for packet, _ in pairwise(source))
                source = _decodable(source, info.container in ("mpegts", "mpeg", "wtv"))
            for packet in _with_rising_dts(source):
                packet.stream = stream
                yield packet

    return read()


def _decodable(source: Iterable[av.Packet], broadcast: bool) -> Iterator[av.Packet]:
    """Yields packets from the first keyframe on, and raises at damage.

    Chromium stops for good at a damaged picture, which a new encoding conceals.
    """
    entry: int | None = None
    headers: set[bytes] = set()
    reached = 0.0
    for packet in source:
        decoded_at = reached if packet.dts is None else float(packet.dts * packet.time_base)
        lost = broadcast and not packet.is_keyframe and decoded_at > reached + _MAX_FRAME_GAP_SECONDS
        if packet.pts is None or (entry is not None and (lost or is_broken(packet))):
            raise CannotCopy
        reached = decoded_at
        if packet.is_keyframe:
            entry = packet.pts if entry is None else entry
            if broadcast:
                headers.update(_SEQUENCE_HEADER.findall(memoryview(packet)[:2048]))
            if len(headers) > 1 or packet.has_sidedata("new_extradata"):  # the size or the profile changes midway
                raise CannotCopy
        if entry is not None and packet.pts >= entry:
            yield packet


def is_broken(packet: av.Packet) -> bool:
    """Returns whether a packet is damaged.

    MP4 and Matroska have no checksums, but the lengths in an intact H.264 packet add up to its size.
    """
    decoder = packet.stream.codec_context
    setup = decoder.extradata if decoder.name == "h264" else None
    if packet.is_corrupt or not setup or setup[0] != 1 or len(setup) < 5:
        return packet.is_corrupt
    data, width, position = memoryview(packet), setup[4] % 4 + 1, 0
    while position < len(data) and (length := int.from_bytes(data[position : position + width])):
        position += width + length
    return position != len(data)


def _with_rising_dts(source: Iterable[av.Packet]) -> Iterator[av.Packet]:
    """Gives every packet a rising time of decoding, as MP4 needs.

    Matroska gives the first none, and splices overlap.
    """
    last: int | None = None
    waiting: list[av.Packet] = []
    for packet in source:
        waiting.append(packet)
        if packet.dts is None and last is None:
            continue
        for behind, early in zip(range(len(waiting) - 1, -1, -1), waiting, strict=True):
            dts = None if packet.dts is None else packet.dts - behind * (packet.duration or 1)
            early.dts = last = max(stamp for stamp in (dts, None if last is None else last + 1) if stamp is not None)
            early.pts = last if early.pts is None else max(early.pts, last)
            yield early
        waiting.clear()
    if last is None:
        raise CannotCopy
