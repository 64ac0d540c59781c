"""A file joins media only once it is seen to match, and what is sent together belongs together."""

import pytest

from analysis.timeline import Origin, Span
from ingest.intake.uploads import store_upload
from ingest.models import Phase
from ingest.queue import jobs
from library import collections
from library.edited import EditedRecording
from library.edits import notes
from library.models import Recording
from library.removal import delete_recording
from search import indexer, service
from search.results import SearchRequest
from studio.processes import newsreel
from tests.bulletins import BAKERY, FERRY, captioned, ingested, spoken, stories_file, work
from tests.newscasts import FIRE, RATES, WHALE

SEARCHABLE = (Phase.READ, Phase.RECOGNISE)


def upload(path, name=None, **options):
    return store_upload(name or path.name, [path.read_bytes()], path.stat().st_size, **options)


def found(query):
    indexer.drain()
    assert not jobs.failures()
    return [result.story.recording.name for result in service.search(SearchRequest(f"={query}")).results]


def is_captioned(recording):
    return Origin.CAPTION in {word.origin for word in EditedRecording(recording).evidence.transcript.words}


def test_captions_keep_their_notes_and_clips_when_unrelated_media_takes_their_name(archive, tmp_path):
    captions = upload(captioned(tmp_path / "evening.srt")).original
    work(Phase.READ)
    alone = captions.recordings.get()
    notes.add_note(alone, 2, "check")
    collections.keep_clip(alone, Span(1, 3), "Reel")
    upload(spoken(tmp_path / "evening.flac", BAKERY))
    for phase in SEARCHABLE:
        work(Phase.READ, phase)
        assert found("ferry") == found("check") == ["evening.srt"] and alone.clips.exists()
    assert found("bakery") == ["evening.flac"]
    assert Recording.objects.get(kind="audio").notices == [
        "evening.srt does not match what is said here, so it stands alone."
    ]


def test_captions_that_were_used_on_trust_leave_with_the_work_that_was_done_on_them(archive, tmp_path):
    captioned(tmp_path / "evening.srt")
    media = ingested(spoken(tmp_path / "evening.flac", BAKERY), phases=[Phase.READ])
    notes.add_note(media, 2, "check")
    assert found("ferry") == ["evening.flac"]
    work(*SEARCHABLE)
    assert found("ferry") == found("check") == ["evening.srt"] and not media.sidecars()
    assert Recording.objects.get(kind="captions").notes.values_list("start", "orphaned").get() == (2, False)


def test_the_command_takes_in_what_lies_beside_a_file_and_is_not_its_own(tmp_path):
    captioned(tmp_path / "evening.srt")
    run = newsreel(tmp_path / "home", "ingest", "--quick", spoken(tmp_path / "evening.flac", BAKERY))
    assert [line.split("\t")[1:] for line in run.stdout.splitlines()] == [
        ["evening.flac", "1 story"],
        ["evening.srt", "1 story"],
    ]


@pytest.mark.parametrize(("text", "holder"), [(WHALE, "radio.txt"), (FERRY, "radio.flac")])
def test_a_text_beside_media_is_searchable_at_once_and_joins_it_only_if_it_is_its_script(
    archive, tmp_path, text, holder
):
    (tmp_path / "radio.txt").write_text(text)
    ingested(spoken(tmp_path / "radio.flac"), tmp_path / "radio.txt", phases=[Phase.READ])
    word = "whales" if text is WHALE else "storm"
    assert found(word) == ["radio.txt"]
    work(*SEARCHABLE)
    assert found(word) == [holder]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("between", [(), SEARCHABLE])
def test_captions_join_the_upload_that_they_came_with_and_not_its_older_namesake(archive, tmp_path, order, between):
    old = upload(spoken(tmp_path / "old" / "bulletin.flac", BAKERY)).original
    work(*SEARCHABLE)
    for path in [spoken(tmp_path / "bulletin.flac"), captioned(tmp_path / "bulletin.srt")][::order]:
        upload(path)
        if between:
            work(*between)
    work(*SEARCHABLE)
    new = Recording.objects.exclude(original=old).get()
    assert is_captioned(new) and new.sidecars() and not old.recordings.get().sidecars()


def test_captions_that_are_uploaded_again_replace_those_of_their_media(archive, tmp_path):
    for path in (spoken(tmp_path / "news.flac"), captioned(tmp_path / "news.srt")):
        upload(path)
    work(*SEARCHABLE)
    upload(captioned(tmp_path / "news.srt", FERRY.replace("ferry", "Ferri")))
    work(*SEARCHABLE)
    assert found("ferri") == ["news.flac"] and len({each.original for each in Recording.objects.get().sidecars()}) == 1


def test_a_revised_text_that_is_uploaded_again_replaces_the_old_one_and_another_text_does_not(archive, tmp_path):
    for text in (FIRE, FIRE.replace("three", "four"), RATES):
        (tmp_path / "story.txt").write_text(text)
        upload(tmp_path / "story.txt")
        work(Phase.READ)
    assert Recording.objects.count() == 2 and found("four") and not found('"three firefighters"')


def test_captions_that_are_cut_short_do_not_replace_the_whole(archive, tmp_path):
    path, text = tmp_path / "news.srt", f"{FIRE} {RATES} {WHALE}"
    whole = ingested(captioned(path, text), phases=[Phase.READ])
    notes.add_note(whole, 20, "check")
    part = ingested(captioned(path, text.partition(". ")[0]), phases=[Phase.READ])
    assert found("whale") == found("check") == ["news.srt"] and "both versions are kept" in part.notices[0]
    ingested(captioned(path, text), phases=[Phase.READ])
    assert Recording.objects.get() == whole and whole.notes.exists()


def test_a_media_file_keeps_its_captions_when_their_file_is_cut_short(archive, tmp_path):
    captioned(tmp_path / "news.srt", f"{FERRY} {BAKERY}")
    media = ingested(spoken(tmp_path / "news.flac"), phases=[Phase.READ])
    ingested(captioned(tmp_path / "news.srt", "The ferry left."), phases=[Phase.READ])
    media.refresh_from_db()
    assert found("bakery") == ["news.flac"] and "both versions are kept" in media.notices[0]


def test_a_manifest_describes_the_files_that_were_sent_with_it(archive, tmp_path, client):
    def send(name, body, batch):
        return client.post(f"/api/uploads?name={name}&batch={batch}", body, "application/octet-stream").json()

    send("a.txt", FIRE, "mine")
    send("b.txt", RATES, "mine")
    send("a.txt", WHALE, "theirs")
    answer = send("manifest.csv", "path,source,date\ntapes/A.txt,,1998\n.,HTV,\nabsent.mp4,HTV,\n", "mine")
    work(Phase.READ)
    assert answer["described"] == 2 and "absent.mp4" in answer["problems"][0] and not jobs.failures()
    assert sorted(Recording.objects.values_list("name", "source", "date")) == [
        ("a.txt", "", ""),
        ("a.txt", "HTV", "1998"),
        ("b.txt", "HTV", ""),
    ]


def test_a_story_that_was_deleted_from_a_list_comes_back_when_that_is_uploaded_again(archive, tmp_path, client):
    path = stories_file(tmp_path / "wire.jsonl", {"id": "a", "text": FERRY}, {"id": "b", "text": BAKERY})
    upload(path)
    work(Phase.READ)
    doomed = Recording.objects.get(given_ref="a")
    assert b"The file stays" in client.get(f"/r/{doomed.id}/delete/").content
    delete_recording(doomed)
    assert not upload(path).known
    work(Phase.READ)
    assert found("ferry") == ["wire.jsonl"] and upload(path).known
