"""Reads the captions of Red Hen Lab and the UCLA NewsScape: a header, then rows of start, end, stream and text."""

import html
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from datetime import datetime

from analysis.documents.broadcast_clock import ZONE_FIELD
from analysis.documents.metadata import Metadata, from_fields, from_name
from analysis.timeline import Passage, Seconds

_TOP = re.compile(r"\s*TOP\|(\d{14})[.\d]*\|?(.*)")
_ROW = re.compile(r"(?m)^(\d{14}(?:\.\d+)?)\|(\d{14}(?:\.\d+)?)\|(\w+)\|(?:(?:RU\d|POP|PAI)\|)?(.*)")
_CAPTION_STREAM = re.compile(r"CC\w|\d{3}|TR\d|ASR\w*")  # line 21, a teletext page, a transcript, or recognised speech
_LOCAL_TIME = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?) ?(\S*)")
_FIELDS = {"TTL": "Title", "LAN": "Language", "COL": "Collection", "CMT": "Comment", "URL": "URL"}


def is_red_hen(text: str) -> bool:
    return bool(_TOP.match(text) and any(_CAPTION_STREAM.fullmatch(row[3]) for row in _ROW.finditer(text)))


def red_hen_cues(text: str) -> list[Passage]:
    """Returns the cues of the main stream, with a captioner's `>>>` where a story starts."""
    top, rows = _TOP.match(text), _ROW.findall(text)
    streams = Counter(stream for _, _, stream, _ in rows if _CAPTION_STREAM.fullmatch(stream))
    if not top or not streams:
        return []
    main, zero = "CC1" if "CC1" in streams else streams.most_common(1)[0][0], _moment(top[1])

    def seconds(stamp: str) -> Seconds:
        return max(0.0, round((_moment(stamp) - zero).total_seconds() + float(f"0{stamp[14:]}"), 3))

    cues = [Passage(words, seconds(start), seconds(end)) for start, end, stream, words in rows if stream == main]
    cues.sort(key=lambda cue: cue.start)
    for start, _, stream, tag in rows:
        if stream.startswith("SEG") and tag.startswith("Type=Story"):
            at = bisect_left(cues, seconds(start), key=lambda cue: cue.start)
            cues[at : at + 1] = [cue._replace(text=f">>> {cue.text.lstrip('> ')}") for cue in cues[at : at + 1]]
    return [cue._replace(text=html.escape(cue.text, quote=False)) for cue in cues]


def _moment(stamp: str) -> datetime:
    return datetime.fromisoformat(f"{stamp[:8]}T{stamp[8:14]}")


def red_hen_details(text: str) -> Metadata:
    """The name and the rows are in UTC, so an evening's news is dated by the local time of the broadcast."""
    if not (top := _TOP.match(text)):
        return Metadata()
    stated = {tag: value.strip() for tag, value in re.findall(r"(?m)^([A-Z]{3})\|(.*)", text)}
    local = _LOCAL_TIME.search(f"{stated.get('LBT', '')}\n{stated.get('OBT', '')}")
    date, zone = local.groups() if local else (f"{top[1][:8]}T{top[1][8:]}", "UTC")
    fields = {name: stated.get(tag, "") for tag, name in _FIELDS.items()}
    named = from_name(top[2].strip())
    details = from_fields({**fields, "Date": date.replace(" ", "T"), ZONE_FIELD: zone}, [])
    return replace(details, source=named.source, programme=named.programme)
