"""Saves a podcast's published transcript in a form that the archive reads: captions if it has times, else a script."""

import html
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import lxml.etree
import lxml.html
from pydantic import BaseModel, Field, ValidationError

from analysis.captions.formats import MAX_CUES, has_timings, voice_tag
from analysis.captions.read import read_captions, read_script
from analysis.captions.write import timestamp
from analysis.chapters import one_line, seconds_in
from analysis.documents.plain_text import read_text
from analysis.documents.readers import read_documents
from analysis.timeline import Seconds
from ingest.feeds.addresses import FeedError

MAX_PAUSE_SECONDS = 1.0  # within a cue
MIN_WORDS_A_MINUTE = 5  # speech has about 150, and a page that stands in for a transcript has a line or two
MAX_TAGS = 500_000


class _Speech(NamedTuple):
    speaker: str
    start: Seconds | None
    end: Seconds | None
    text: str


class _Segment(BaseModel):
    speaker: str | None = Field(None, coerce_numbers_to_str=True)
    start: float | str | None = Field(None, alias="startTime")
    end: float | str | None = Field(None, alias="endTime")
    body: str | None = Field(None, coerce_numbers_to_str=True)


class _JsonTranscript(BaseModel):
    segments: list[_Segment]


def as_sidecar(fetched: Path, duration: Seconds) -> Path:
    """Goes by the content, since feeds often give the wrong type. Returns a file with the right ending."""
    text = read_text(fetched).strip()
    if text.startswith("{"):
        suffix, text = _written(_from_json(text))
    elif text.startswith("<"):
        suffix, text = _written(_from_html(text) or _from_page(fetched))
    else:
        suffix = ".vtt" if text.startswith("WEBVTT") else ".srt" if has_timings(text) else ".txt"
    sidecar = fetched.with_suffix(suffix)
    sidecar.write_text(f"{text}\n", encoding="utf-8")
    words = len((read_script if suffix == ".txt" else read_captions)(sidecar).words)
    if not words or (suffix == ".txt" and words < MIN_WORDS_A_MINUTE * duration / 60):
        raise FeedError("It has too few words to be a transcript, and may not be ready yet.")
    return sidecar


def _from_json(text: str) -> list[_Speech]:
    try:
        segments = _JsonTranscript.model_validate_json(text).segments
    except ValidationError as error:
        raise FeedError("It is JSON, but not a podcast's transcript.") from error
    return [
        _Speech(one_line(each.speaker or ""), seconds_in(each.start), seconds_in(each.end), each.body or "")
        for each in segments
    ]


def _from_html(text: str) -> list[_Speech]:
    """Reads paragraphs with a `cite` for their speaker and a `time`. A page with neither gives nothing."""
    if text.count("<") > MAX_TAGS:
        raise FeedError(f"It has more than the limit of {MAX_TAGS:,} tags.")
    try:
        page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        return []
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    found: list[_Speech] = []
    speaker, start = "", None
    for event, element in lxml.etree.iterwalk(page, ("start", "end"), tag=("cite", "time", "p")):
        if event == "start" and element.tag == "cite":
            speaker = one_line(element.text_content()).rstrip(": ")
        elif event == "start" and element.tag == "time":
            start = seconds_in(element.text_content().strip("[]() \n"))
        elif event == "end" and element.tag == "p":
            words = "".join(element.xpath(".//text()[not(ancestor::cite or ancestor::time or ancestor::script)]"))
            if words.strip() and (speaker or start is not None or found):
                found.append(_Speech(speaker, start, None, words))
                start = None
    return found


def _from_page(fetched: Path) -> list[_Speech]:
    page = next(read_documents(fetched.replace(fetched.with_suffix(".html"))))
    return [_Speech("", None, None, paragraph) for paragraph in page.text.splitlines()]


def _written(speeches: Sequence[_Speech]) -> tuple[str, str]:
    spoken = [each._replace(text=" ".join(each.text.split())) for each in speeches if each.text.strip()]
    if any(each.start for each in spoken):
        return ".vtt", "WEBVTT\n\n" + "\n\n".join(_cues(spoken))
    return ".txt", "\n\n".join(f">> {each.speaker}: {each.text}" if each.speaker else each.text for each in spoken)


def _cues(speeches: Sequence[_Speech]) -> Iterator[str]:
    """Words that come one by one share a cue up to a pause or a full stop, and keep their own times in it."""
    runs: list[list[_Speech]] = []
    for speech in speeches:
        last = runs[-1][-1] if runs else None
        if last and last.speaker == speech.speaker and _runs_on(last, speech):
            runs[-1].append(speech)
        else:
            runs.append([speech])
    if len(runs) > MAX_CUES:
        raise FeedError(f"It has more than the limit of {MAX_CUES:,} captions.")
    start, speaker = 0.0, ""
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        start = start if run[0].start is None else run[0].start
        end = max(start, run[-1].end or (following and following[0].start) or start)
        # Words with no speaker are not those of the last one who was named.
        voice = voice_tag(run[0].speaker) or ("<v &nbsp;>" if speaker else "")
        times = ["", *(f"<{timestamp(each.start)}>" if each.start else "" for each in run[1:])]
        words = " ".join(time + html.escape(each.text, quote=False) for time, each in zip(times, run, strict=True))
        yield f"{timestamp(start)} --> {timestamp(end)}\n{voice}{words}"
        speaker = run[0].speaker


def _runs_on(last: _Speech, speech: _Speech) -> bool:
    if speech.start is None:
        return True
    is_word = " " not in last.text and not last.text.endswith((".", "?", "!"))
    return is_word and last.end is not None and (last.start or 0) <= speech.start <= last.end + MAX_PAUSE_SECONDS
