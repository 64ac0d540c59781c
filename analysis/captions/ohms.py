"""Reads a record of the Oral History Metadata Synchronizer (OHMS), whose transcript is WebVTT or has a sync table."""

import re
from collections import defaultdict
from typing import NamedTuple

from defusedxml.ElementTree import fromstring

from analysis.captions.header import Header
from analysis.captions.write import timestamp
from analysis.documents.plain_text import printable

OHMS_SIGN = re.compile(r"<ROOT[\s>][^<]*(?:<!--.{0,500}?-->\s*)?<record[\s>]", re.DOTALL)
_FIELDS = {
    "title": "Title",
    "interviewee": "Interviewee",
    "interviewer": "Interviewer",
    "repository": "Source",
    "series_name": "Series",
    "collection_name": "Collection",
    "accession": "Accession",
    "language": "Language",
    "description": "Description",
    "rights": "Rights",
    "usage": "Usage",
}
_FOOTNOTES = re.compile(r"\[\[footnote\]\][^\[]*\[\[/footnote\]\]|\[\[footnotes\]\].*", re.DOTALL)


class OhmsRecord(NamedTuple):
    header: Header
    webvtt: str
    text: str  # the older kind of transcript, with a stamp at each point of its sync table


def read_ohms(xml: str) -> OhmsRecord:
    values: dict[str, list[str]] = defaultdict(list)
    for element in fromstring(xml.strip()).iterfind("{*}record/*"):
        if (value := printable(element.get("value") or element.text or "")).strip():
            values[element.tag.rpartition("}")[2]].append(value)
    fields = {name: " ".join("; ".join(values[tag]).split()) for tag, name in _FIELDS.items()}
    fields["Date"] = "".join([*values["date"], *values["date_nonpreferred_format"]][:1])
    webvtt = "".join(values["vtt_transcript"]).strip()
    text = _with_stamps("".join(values["transcript"]), "".join(values["sync"]))
    return OhmsRecord(Header(fields), webvtt and f"WEBVTT\n\n{webvtt}\n", _FOOTNOTES.sub("", text))


def _with_stamps(text: str, sync: str) -> str:
    """In `1:|13(3)|19(14)`, the points are a minute apart, and the first comes after word 3 of line 13."""
    minutes, _, points = sync.partition(":")
    stamps: dict[int, dict[int, str]] = defaultdict(dict)
    for count, (line, word) in enumerate(re.findall(r"(\d{1,7})\((\d{1,4})\)", points), 1):
        stamps[int(line)][int(word)] = f"[{timestamp(count * 60 * float(minutes.strip() or 1))}]"
    lines = text.split("\n")
    for number, of_line in stamps.items():
        if 0 < number <= len(lines):
            words = lines[number - 1].split()
            label = next((count for count, word in enumerate(words[:4], 1) if word.endswith(":")), 0)
            for count, stamp in sorted(of_line.items(), reverse=True):
                words.insert(max(count, label), stamp)
            lines[number - 1] = " ".join(words)
    return "\n".join(lines)
