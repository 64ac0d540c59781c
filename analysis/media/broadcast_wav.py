"""Reads when a Broadcast WAV file was recorded: its timecode, and its origination date (EBU Tech 3285 and iXML)."""

import os
import re
from dataclasses import replace
from fractions import Fraction
from math import floor
from pathlib import Path

from analysis.media.info import MediaInfo
from analysis.media.timecode import AUDIO_ONLY_FRAME_RATE, Timecode, is_ntsc

_MAX_CHUNKS = 64
_MAX_IXML_BYTES = 1 << 20
_RIFF_HEADER_BYTES = 12
_IXML_RATE = re.compile(rb"<TIMECODE_RATE>\s*(\d{2,6}/[1-9]\d{0,3}|\d\d(?:\.\d{1,6})?)\s*<")
_IXML_DROP_FRAME = re.compile(rb"<TIMECODE_FLAG>\s*DF\s*<")
# Field recorders repeat the rate in the description, which outlasts editors that drop iXML: "sSPEED=029.970-DF".
_DESCRIBED_RATE = re.compile(r"(?:SPEED|FRAMERATE)=(\d{2,3}(?:\.\d{1,6})?)[- ]?(D)?")
_FRAME_RATES = range(24, 61)  # frames a second
# The standard allows any of several separators.
_DATE = re.compile(r"(\d{4})[-_:./ ](\d\d)[-_:./ ](\d\d)")
_TIME = re.compile(r"([01]\d|2[0-3])[-_:. ]([0-5]\d)[-_:. ]([0-5]\d)")


def with_origination(path: Path, info: MediaInfo, sample_rate: int) -> MediaInfo:
    """FFmpeg gives the `bext` chunk as tags. A time reference of 0 is what programs write when they have none."""
    if not re.fullmatch(r"[0-9]{1,20}", samples := info.tags.get("time_reference", "")):
        return info
    info = replace(info, tags=info.tags | _date_tag(info.tags))
    if not int(samples) or not sample_rate:
        return info
    seconds = int(samples) / sample_rate
    stated = _stated_rate(path, info.tags.get("comment", ""))
    counting = stated or Timecode(AUDIO_ONLY_FRAME_RATE)
    # The reference is a whole number of samples, so it may fall just short of its frame.
    label = counting.label_of(floor((seconds + 1 / sample_rate) * counting.rate))
    return replace(info, timecode=label, time_reference=seconds, timecode_rate=stated.rate if stated else 0.0)


def _date_tag(tags: dict[str, str]) -> dict[str, str]:
    if not (date := _DATE.fullmatch(tags.get("date", "").strip())):
        return {}
    time = _TIME.fullmatch(tags.get("creation_time", "").strip())
    is_set = time and time.groups() != ("00", "00", "00")
    return {"date": "-".join(date.groups()) + (f"T{':'.join(time.groups())}" if time and is_set else "")}


def _stated_rate(path: Path, description: str) -> Timecode | None:
    ixml = _ixml(path)
    if found := _IXML_RATE.search(ixml):
        rate, drop_frame = float(Fraction(found[1].decode())), bool(_IXML_DROP_FRAME.search(ixml))
    elif described := _DESCRIBED_RATE.search(description):
        rate, drop_frame = float(described[1]), bool(described[2])
    else:
        return None
    if round(rate) not in _FRAME_RATES:
        return None
    exact = round(rate) / (1.0 if rate == round(rate) else 1.001)  # 23.976 and 23.98 both stand for 24000/1001.
    return Timecode(exact, drop_frame and is_ntsc(exact))


def _ixml(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(_RIFF_HEADER_BYTES)
        data_bytes = None
        for _ in range(_MAX_CHUNKS):
            if len(header := file.read(8)) < 8:
                break
            name, size = header[:4], int.from_bytes(header[4:], "little")
            if name == b"iXML":
                return file.read(min(size, _MAX_IXML_BYTES))
            if name == b"ds64":  # RF64 keeps the size of its sound here, since that may not fit its own chunk's header.
                data_bytes = min(int.from_bytes(file.peek(16)[8:16], "little"), path.stat().st_size)
            size = data_bytes if name == b"data" and data_bytes else size
            file.seek(size + size % 2, os.SEEK_CUR)
    return b""
