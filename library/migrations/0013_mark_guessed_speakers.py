"""Marks as inferred the speakers' names that earlier versions guessed, and stored like those that a label gives."""

import json
from typing import Any

from django.db import migrations

from analysis.timeline import Span, overlap
from library.hashing import checksum

REASON = "An earlier version of Newsreel took this name from the words or a banner."


def mark_guesses(apps: Any, schema_editor: Any) -> None:
    results = apps.get_model("library", "RecordingResult").objects
    for key in list(results.filter(name="voices").exclude(json__contains='"basis"').values_list("id", flat=True)):
        row = results.select_related("recording").get(id=key)
        voices = json.loads(row.json)
        named = [speaker for speaker in voices["speakers"] if speaker["name"]]
        labels = labels_of(row.recording) if named else set()
        if not (guessed := [speaker for speaker in named if speaker["name"] not in labels]):
            continue
        starts = {number: start for number, start, _ in reversed(voices["turns"])}
        for speaker in guessed:
            speaker |= {"basis": "inferred", "reason": ["words", REASON, starts.get(speaker["number"], 0.0), ""]}
        row.json = json.dumps(voices)
        row.checksum = checksum(row.json)
        row.save(update_fields=["json", "checksum"])
        mark_paragraphs(apps, row.recording, guessed, voices["turns"])


def labels_of(recording: Any) -> set[str]:
    rows = recording.results.filter(name="transcript")
    parts = (text for row in rows for text in (row.json, *row.blocks.values_list("json", flat=True)))
    return {name for text in parts for _, _, name in json.loads(text).get("marks", ())}


def mark_paragraphs(apps: Any, recording: Any, guessed: list[dict[str, Any]], turns: list[list[Any]]) -> None:
    """A turn that a person gave the same name, or another, is no guess."""
    guesses = {speaker["number"]: speaker for speaker in guessed}
    spoken = [(guesses[number], Span(start, end)) for number, start, end in turns if number in guesses]
    typed = list(recording.edits.filter(kind="turn", undone=False, orphaned=False).only("start", "end"))
    paragraphs, changed = apps.get_model("library", "Paragraph").objects, set()
    for paragraph in paragraphs.filter(story__recording=recording).only("speakers"):
        for row in paragraph.speakers:
            label, span = row[0], Span(*row[1:3])
            guess = next((each for each, turn in spoken if each["name"] == label and overlap(turn, span)), None)
            if guess and not any(2 * overlap(edit, span) > span.end - span.start for edit in typed):
                row[4:] = "inferred", "", guess["reason"]
                changed.add(paragraph)
    paragraphs.bulk_update(changed, ["speakers"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("library", "0012_voiceprints")]
    operations = [migrations.RunPython(mark_guesses, migrations.RunPython.noop)]
