from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.timeline import Mark, Origin, Span, Transcript, Word
from library import results
from library.hashing import canonical_json, content_hash
from library.models import Paragraph
from library.results import RecordingResultType
from tests.bulletins import bare_recording, timed_words


class Row(NamedTuple):
    text: str
    score: float = 0.0


@dataclass
class Before:
    rows: list[Row]
    language: str = ""


class LongerRow(NamedTuple):
    text: str
    score: float = 0.0
    speaker: int = 0


@dataclass
class After:
    rows: list[LongerRow]
    topics: list[str] = field(default_factory=list)
    language: str = ""


def test_a_result_and_its_hash_survive_a_renamed_type_and_new_fields(archive):
    recording, before = bare_recording(), Before([Row("a", 0.5), Row("b")], "en")
    RecordingResultType("example", Before).save(recording, before)
    after = RecordingResultType("example", After).of(recording)
    assert after == After([LongerRow("a", 0.5), LongerRow("b")], language="en")
    assert content_hash(after) == content_hash(before) != content_hash(After(after.rows, ["storms"], "en"))
    assert canonical_json(after) == '{"language":"en","rows":[["a",0.5],["b"]]}'


def test_a_paragraph_s_words_open_with_fewer_fields_than_a_word_has(monkeypatch):
    longer = NamedTuple("Longer", [*Word.__annotations__.items(), ("speaker", int)])
    monkeypatch.setattr("library.models.stories.Word", longer)
    monkeypatch.setattr("library.models.stories._DEFAULTS", (None,) * 5 + (7,))
    assert Paragraph(word_rows=[["a", 0, 1, 0.5, "caption"]]).words == [("a", 0, 1, 0.5, Origin.CAPTION, 7)]


def test_a_long_transcript_comes_back_whole_or_in_the_part_that_is_asked_for(archive):
    words = timed_words(" ".join(f"w{n}" for n in range(3000)))
    whole = Transcript(words, "en", marks=[Mark("story", at) for at in (0, 250, 1400)], alternatives=words[::700])
    recording = bare_recording()
    row = results.TRANSCRIPT.save(recording, whole)
    assert results.TRANSCRIPT.of(recording) == whole
    part, read = results.TRANSCRIPT.around(row, Span(760, 770))
    assert (part.words, part.language, read) == (words[1000:2500], "en", (500, 1250))
    results.TRANSCRIPT.save(recording, Transcript())
    assert results.TRANSCRIPT.of(recording) == Transcript()
