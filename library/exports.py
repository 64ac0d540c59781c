"""A recording, written out with its corrections. The `export` command and the site's downloads both use this."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from analysis.captions.write import without_controls
from analysis.errors import NewsreelError
from analysis.timeline import clock, join_words
from analysis.transcript_formats import span_json, transcript_json
from library.credited_subtitles import NOBODY, credited_subtitles
from library.edited import EditedRecording
from library.edits.overlay import speaker_label
from library.models import DETAILS, Paragraph, Recording, Story
from library.utterances import Credit, utterances

MIME_TYPES = {
    "json": "application/json",
    "srt": "application/x-subrip",
    "vtt": "text/vtt",
    "txt": "text/plain",
    "csv": "text/csv",
}
_FORMULA = re.compile(r"'*\s*[-=+@]")  # with any apostrophes of its own, so that reading it back is exact


class NoTimes(NewsreelError):
    pass


def export(recording: Recording, form: str) -> str:
    if form == "json":
        return json.dumps(recording_json(recording), ensure_ascii=False) + "\n"
    if form == "txt":
        return without_controls("\n\n".join(_story_text(recording, story) for story in _stories(recording))) + "\n"
    if form == "csv":
        return csv_text(paragraph_table([recording]))
    if not recording.timed:
        raise NoTimes(f"{recording.name} is a text, so it has no times for subtitles. Export it as txt, json or csv.")
    return credited_subtitles(recording, form)


def recording_json(recording: Recording) -> dict[str, Any]:
    evidence, timed = EditedRecording(recording).evidence, recording.timed
    speakers = {speaker.number: speaker for speaker in evidence.voices.speakers}
    return {
        "id": recording.id,
        "name": recording.name,
        "kind": recording.kind if recording.has_media else "text",
        "duration": round(recording.length, 3) if timed else None,
        **{name: getattr(recording, name) or None for name in DETAILS},
        "extra": recording.extra,
        "approximate": recording.approximate,
        "notices": recording.notices,
        **transcript_json(evidence.transcript, timed),
        "shots": [span_json(shot) for shot in evidence.pictures.shots],
        "screen_text": [
            {"text": text.text, **span_json(text), "role": text.role} for text in evidence.pictures.screen_text
        ],
        "turns": [
            {
                "speaker": speaker_label(speakers[turn.speaker]),
                "speaker_inferred": speakers[turn.speaker].basis == "inferred",
                **span_json(turn, timed),
                "role": speakers[turn.speaker].role,
            }
            for turn in evidence.voices.turns
        ],
        "stories": [story_json(story, timed) for story in _stories(recording)],
        "notes": [
            {"at": note.start, "text": note.text, "tags": note.tags, "author": note.author}
            for note in recording.notes.order_by("start", "id")
        ],
    }


def story_json(story: Story, timed: bool) -> dict[str, Any]:
    return {
        "ref": story.ref,
        "kind": story.kind,
        **span_json(story, timed),
        "title": story.title,
        "title_origin": story.title_origin,
        "summary": story.summary,
        "event": story.membership.event_id if hasattr(story, "membership") else None,
        "names": [
            {"name": name.name, "kind": name.kind} for name in sorted(story.names.all(), key=lambda name: name.rank)
        ],
        "paragraphs": [{**span_json(paragraph, timed), "text": paragraph.text} for paragraph in story.paragraphs.all()],
    }


def _stories(recording: Recording) -> Iterable[Story]:
    return recording.stories.select_related("membership").prefetch_related("paragraphs", "names")


def _story_text(recording: Recording, story: Story) -> str:
    # Square brackets keep a title or a name that we added from being read as something that was said.
    heading = f"[{clock(story.start)} {story.title}".rstrip() + "]" if recording.timed else ""
    lines, before = [heading or (story.title if story.title_origin in ("given", "edited") else "")], ""
    for paragraph in story.paragraphs.all():
        named = ((str(voice.credit), words) for voice, words in utterances([(paragraph, paragraph.words)]))
        for name, runs in groupby(named, lambda run: run[0]):
            label = f"[{name or NOBODY}] " if name != before and recording.timed else ""
            lines.append(label + join_words(word for _, words in runs for word in words))
            before = name
    return "\n\n".join(filter(None, lines))


def paragraph_table(recordings: Iterable[Recording]) -> Iterator[Iterable[object]]:
    yield "ref", "kind", "title", "start", "end", "speakers", "text", "source", "programme", "date", "recording"
    for recording in recordings:
        origin = recording.source, recording.programme, recording.date, recording.name
        paragraphs = Paragraph.objects.filter(story__recording=recording).select_related("story").order_by("start")
        for paragraph in paragraphs.defer("word_rows"):
            story, span = paragraph.story, span_json(paragraph, recording.timed).values()
            speakers = "; ".join(
                dict.fromkeys(str(Credit(turn.label, turn.inferred)) for turn in paragraph.turns if turn.label)
            )
            yield story.ref, story.kind, story.title, *span, speakers, paragraph.text, *origin


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return value
    text = without_controls(value)
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    """Takes away the apostrophe that `as_cell` adds."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(as_cell, row))
        yield line.getvalue()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    return "".join(csv_lines(rows))
