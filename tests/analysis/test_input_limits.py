"""Captions and texts at and past their limits."""

import json

import pytest

from analysis.captions import formats, read
from analysis.captions.read import read_captions
from analysis.documents import plain_text, readers
from analysis.documents.manifests import manifest_problems
from analysis.documents.readers import read_documents
from analysis.errors import NewsreelError
from analysis.timeline import join_words

STORY = json.dumps({"text": "The café opened."}, ensure_ascii=False)


def saved(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    return path


def test_a_cue_at_an_absurd_time_is_left_out_and_told_of_and_the_rest_keep_their_words(tmp_path):
    text = (
        "WEBVTT\n\n00:00:01.000 --> 9999:00:00.000\nThe ferry <9999:00:00.000>left.\n\n"
        "9999:00:00.000 --> 9999:00:02.000\nLost.\n\n10:00:00.000 --> 10:00:02.000\nIt came back.\n"
    )
    problems = []
    words = read_captions(saved(tmp_path / "a.vtt", text), problems).words
    assert join_words(words) == "The ferry left. It came back." and words[-1].end <= 36_002
    assert problems == ["a.vtt: 1 caption was left out, as it is timed past the limit of 48 hours."]


def test_captions_with_no_sensible_time_are_refused(tmp_path):
    with pytest.raises(NewsreelError, match="limit of 48 hours"):
        read_captions(saved(tmp_path / "a.srt", "1\n9999:00:00,000 --> 9999:00:02,000\nLost.\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_too_many_cues_are_refused_unread(tmp_path, monkeypatch, encoding):
    monkeypatch.delattr(formats, "_text_cues")
    text = "00:00:01,000 --> 00:00:02,000\nHi\n\n" * (formats.MAX_CUES + 1)
    with pytest.raises(NewsreelError, match="limit of 100,000 captions"):
        read_captions(saved(tmp_path / "a.srt", text, encoding))


def test_too_many_words_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MAX_CAPTION_WORDS", 3)
    with pytest.raises(NewsreelError, match="limit of 3 words"):
        read_captions(saved(tmp_path / "a.srt", "00:00:01,000 --> 00:00:02,000\nThe ferry has left.\n"))
    with pytest.raises(NewsreelError, match="limit of 250,000 words"):
        list(read_documents(saved(tmp_path / "a.txt", "a " * (readers.MAX_STORY_WORDS + 1))))


@pytest.mark.parametrize("depth", [400, 900, 100_000])
@pytest.mark.parametrize("shape", ['{{"text": "News.", "x": {}}}', "{}"])
def test_a_deep_line_fails_alone(tmp_path, depth, shape):
    deep, problems = shape.format("[" * depth + "1" + "]" * depth), []
    stories = list(read_documents(saved(tmp_path / "a.jsonl", f"{deep}\n{STORY}\n"), problems))
    assert stories[-1].text == "The café opened." and len(stories) + len(problems) == 2


def test_a_deep_manifest_is_a_problem_and_no_crash(tmp_path):
    deep = '[{"path": "a.mp4", "x": ' + '{"x":' * 600 + "1" + "}" * 601 + "]"
    assert "nested too deeply" in manifest_problems(saved(tmp_path / "manifest.json", deep))[0].lower()


def test_a_line_that_is_too_long_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(plain_text, "MAX_LINE_CHARACTERS", 50)
    problems, long = [], json.dumps({"text": "word " * 40})
    assert len(list(read_documents(saved(tmp_path / "a.jsonl", f"{long}\n{STORY}"), problems))) == 1
    assert len(problems) == 1 and "line 1: it is over" in problems[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_s_encoding_is_found_however_late_it_shows(tmp_path, encoding):
    late = json.dumps({"text": "Le café a été fermé à cause de la grève, déjà très suivie."}, ensure_ascii=False)
    path = saved(tmp_path / "a.jsonl", ('{"text": "' + "plain " * 100 + '"}\n') * 2000 + late, encoding)
    assert list(plain_text.read_lines(path, 50))[-1] == late + "\n"
