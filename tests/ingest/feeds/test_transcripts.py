"""An episode's published transcript and chapters."""

import json

import pytest

from analysis.captions.read import read_script
from analysis.errors import NewsreelError
from analysis.timeline import Origin, join_words
from ingest.feeds.transcripts import as_sidecar
from ingest.models import Episode, Phase
from ingest.queue import jobs
from library.edited import EditedRecording
from library.models import Recording
from studio.feed_server import rss, status
from tests.bulletins import work
from tests.newscasts import FIRE, WHALE
from tests.podcasts import check, episode, follow, sound


def segments(*rows):
    return json.dumps(
        {"segments": [dict(zip(("speaker", "startTime", "endTime", "body"), row, strict=True)) for row in rows]}
    )


def read(tmp_path, text, duration=10):
    (tmp_path / "fetched").write_text(text)
    return read_script(as_sidecar(tmp_path / "fetched", duration))


@pytest.mark.parametrize(
    "text",
    [
        segments(("Ines Vidal", 1, 3, "Is it very, very safe?"), ("Tom", "5.0", None, "Ask R&D.")),
        segments(
            *(
                ("Ines Vidal", 1 + n / 2, 1.4 + n / 2, word)
                for n, word in enumerate(["Is", "it", "very,", "very", "safe?"])
            ),
            ("Tom", 5, 5.5, "Ask"),
            ("Tom", 5.5, 6, "R&D."),
        ),
        "<cite>Ines Vidal:</cite><time>0:01</time><p>Is it very,<br>very</p><p>safe?</p>"
        "<p><cite>Tom :</cite> <time>[00:00:05]</time> Ask <i>R&amp;D</i>.</p>",
        "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ines Vidal>Is it very, very safe?\n\n"
        "00:05.000 --> 00:06.000\n<v Tom>Ask R&amp;D.",
    ],
    ids=["json", "json words", "html", "vtt"],
)
def test_each_form_gives_the_same_words_speakers_and_times(tmp_path, text):
    transcript = read(tmp_path, text)
    assert join_words(transcript.words) == "Is it very, very safe? Ask R&D."
    assert [(mark.name, mark.at) for mark in transcript.marks] == [("Ines Vidal", 1), ("Tom", 5)]


def test_words_with_no_speaker_are_not_the_last_speaker_s(tmp_path):
    transcript = read(
        tmp_path, segments(("Tom", 1, 2, "Who is there?"), (None, 3, 4, "A friend."), ("Tom", 5, 6, "Good."))
    )
    assert [mark.name for mark in transcript.marks] == ["Tom", "", "Tom"]


@pytest.mark.parametrize(
    "form", ["{}", "<html><body><article><p>{}</p></article></body></html>", "<cite>Tom:</cite><p>{}</p>"]
)
def test_one_without_times_is_a_script(tmp_path, form):
    words = read(tmp_path, form.format(FIRE)).words
    assert join_words(words) == FIRE and words[0].origin == Origin.SCRIPT


@pytest.mark.parametrize(
    "text", ["", "{", '{"segments": []}', "<html></html>", "WEBVTT", "The transcript is on its way."]
)
def test_what_is_no_transcript_is_refused(tmp_path, text):
    with pytest.raises(NewsreelError):
        read(tmp_path, text, duration=1800)


def test_a_transcript_and_chapters_that_come_late_or_fail_at_first_join_their_episode(host):
    host.paths["/1.wav"] = sound(1, seconds=40)
    host.paths["/feed"] = rss(episode(host, 1))
    follow(f"{host.url}/feed")
    work(Phase.READ)
    links = (
        '<podcast:transcript url="/t.srt" type="application/srt"/>'
        '<podcast:transcript url="/t" type="application/json"/>'
        '<podcast:chapters url="/chapters" type="application/json+chapters"/>'
    )
    host.paths |= {"/feed": rss(episode(host, 1, more=links)), "/t": status(500)}
    check()
    assert Episode.objects.get().error.count("could not be fetched. 127.0.0.1 answered 404") == 2
    host.paths["/t"] = segments(("Ines Vidal", 1, 18, FIRE), ("Tom", 21, 38, WHALE))
    marks = [{"startTime": 0, "title": "Blaze"}, {"startTime": 9, "toc": False}, {"startTime": 20, "title": "At sea"}]
    host.paths["/chapters"] = json.dumps({"version": "1.2.0", "chapters": marks})
    check()
    work(Phase.READ)
    recording = Recording.objects.get()
    assert not jobs.failures() and not Episode.objects.get().error and len(host.asked(".wav")) == 1
    assert list(recording.stories.values_list("start", "title")) == [(0, "Blaze"), (21, "At sea")]
    assert [mark.name for mark in EditedRecording(recording).evidence.transcript.marks] == ["Ines Vidal", "Tom"]
    check()
    assert len(host.asked("/chapters")) == 2
