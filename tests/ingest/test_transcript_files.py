"""A recogniser's transcript, from its file to the page, the export and back."""

import json

from library.exports import export, recording_json
from library.quotations import is_doubtful
from library.utterances import utterances
from tests.bulletins import ingested
from tests.transcripts import ANSWER, ASKED, saved


def whisperx(path):
    segments = []
    for start, speaker, text in ((1, "Helen Marsh", ASKED), (9, "SPEAKER_01", ANSWER)):
        words = [
            {
                "word": word,
                "start": start + at / 2,
                "end": start + at / 2 + 0.4,
                "score": 0.2 if word == "salt" else 0.9,
            }
            for at, word in enumerate(text.split())
        ]
        segments.append({"start": start, "end": words[-1]["end"], "text": text, "speaker": speaker, "words": words})
    return saved(path, json.dumps({"segments": segments, "language": "en"}))


def test_speakers_and_doubts_are_published_and_an_export_reads_back_as_it_was(archive, tmp_path):
    first = ingested(whisperx(tmp_path / "talk.json"))
    paragraphs = [(each, each.words) for story in first.stories.all() for each in story.paragraphs.all()]
    said = [
        (voice.label, [word.text for word in words if is_doubtful(word)]) for voice, words in utterances(paragraphs)
    ]
    assert said == [("Helen Marsh", []), ("Speaker 2", ["salt"])]
    exported = recording_json(first)
    (tmp_path / "elsewhere").mkdir()
    again = recording_json(ingested(saved(tmp_path / "elsewhere" / "copy.json", export(first, "json"))))
    assert again["id"] != exported["id"]
    assert all(again[name] == exported[name] for name in ("words", "turns", "language", "approximate"))
