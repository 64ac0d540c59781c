"""Files that are moved, renamed, overwritten and catalogued after they were taken in."""

import pytest

from ingest.intake.watcher import Watcher, scan_all, watched_folders
from ingest.models import Phase
from ingest.queue import jobs
from library.edits import corrections, notes
from library.models import Recording
from library.removal import reject_captions
from tests.bulletins import BAKERY, FERRY, captioned, ingested, spoken, stories_file, work


def read(*paths, **options):
    return ingested(*paths, phases=[Phase.READ], **options)


def words(recording):
    return " ".join(paragraph.text for story in recording.stories.all() for paragraph in story.paragraphs.all())


def test_another_programme_under_an_old_name_takes_nothing_from_the_old_one(archive, tmp_path):
    first = read(captioned(tmp_path / "tape.srt"))
    notes.add_note(first, 2, "check")
    second = read(captioned(tmp_path / "tape.srt", BAKERY))
    assert (words(first), words(second)) == (FERRY, BAKERY)
    assert first.notes.exists() and not second.notes.exists() and first.original.path() is None


def test_a_feed_that_reuses_its_ids_loses_no_story(archive, tmp_path):
    for day in (FERRY, BAKERY):
        read(stories_file(tmp_path / "today.jsonl", {"id": 1, "text": day}))
    assert sorted(map(words, Recording.objects.all())) == [BAKERY, FERRY]


def test_captions_that_are_changed_and_changed_back_keep_their_notes(archive, tmp_path):
    notes.add_note(read(captioned(tmp_path / "news.srt")), 2, "check")
    read(captioned(tmp_path / "news.srt", FERRY.replace("dawn", "twilight")))
    again = read(captioned(tmp_path / "news.srt"))
    assert Recording.objects.get() == again and words(again) == FERRY and again.notes.exists()


def test_a_daily_text_under_one_name_keeps_every_day(archive, tmp_path):
    for day in (FERRY, BAKERY, BAKERY.replace("bread", "buns")):
        (tmp_path / "rundown.txt").write_text(day)
        read(tmp_path / "rundown.txt")
    assert sorted(map(words, Recording.objects.all())) == [BAKERY.replace("bread", "buns"), FERRY]


def test_captions_that_are_moved_and_then_saved_again_stay_one_recording(archive, tmp_path):
    first = read(captioned(tmp_path / "old.srt"))
    corrections.retitle(first, 0, "", "Ferry sails")
    moved = (tmp_path / "old.srt").rename(tmp_path / "new.srt")
    read(moved)
    read(captioned(moved, FERRY.replace("dawn", "dusk")))
    story = Recording.objects.get().stories.get()
    assert story.title == "Ferry sails" and "dusk" in story.paragraphs.get().text


@pytest.mark.parametrize(
    ("new_name", "date"), [("HTV_20170202_180000_Late.srt", "2017-02-02T18:00:00"), ("7.srt", "2016-01-01T18:00:00")]
)
def test_a_renamed_file_takes_what_its_new_name_says_and_keeps_the_rest(archive, tmp_path, new_name, date):
    path = captioned(tmp_path / "HTV_20160101_180000_News.srt")
    read(path)
    recording = read(path.rename(tmp_path / new_name))
    assert (recording.name, recording.source, recording.date) == (new_name, "HTV", date)


def test_what_a_manifest_said_outlasts_a_move_and_gives_way_to_a_new_row(archive, tmp_path):
    manifest, path = tmp_path / "manifest.csv", tmp_path / "1969 story.txt"
    manifest.write_text("path,date,shelf\n1969 story.txt,1998,B7\n")
    path.write_text(FERRY)
    read(path)
    (tmp_path / "done").mkdir()
    moved = path.rename(tmp_path / "done" / path.name)
    assert (read(moved, root=tmp_path).date, Recording.objects.get().extra) == ("1998", {"shelf": "B7"})
    manifest.write_text("path,date\ndone/1969 story.txt,1999\n")
    assert (read(moved, root=tmp_path).date, Recording.objects.get().extra) == ("1999", {"shelf": "B7"})


def test_wrong_captions_are_taken_off_their_media_until_they_are_asked_for(archive, tmp_path):
    captions = captioned(tmp_path / "news.srt", BAKERY)
    recording = read(spoken(tmp_path / "news.flac"))
    reject_captions(recording.sidecars().get())
    ingested(tmp_path / "news.flac", captions, phases=[Phase.READ, Phase.RECOGNISE])
    recording = Recording.objects.get()
    assert "harbo" in words(recording) and not recording.sidecars() and not recording.notices
    assert words(read(captions, asked_for=True)) == BAKERY and not recording.sidecars()
    other = read(spoken(tmp_path / "bread.flac", BAKERY))
    read(captions.rename(tmp_path / "bread.srt"))
    assert other.sidecars() and not recording.sidecars()


@pytest.mark.parametrize("order", [1, -1])
def test_rejected_captions_join_the_media_that_they_are_moved_to_whichever_has_the_lower_id(archive, tmp_path, order):
    media = [read(spoken(tmp_path / "a.flac")), read(spoken(tmp_path / "b.flac", BAKERY))]
    wrong, right = sorted(media, key=lambda recording: recording.id)[::order]
    captions = captioned((tmp_path / wrong.name).with_suffix(".srt"))
    read(captions)
    reject_captions(wrong.sidecars().get())
    read(captions.rename((tmp_path / right.name).with_suffix(".srt")))
    assert right.sidecars() and not wrong.sidecars()


def test_captions_that_lie_beside_two_recordings_reach_both(archive, tmp_path):
    media = [read(spoken(tmp_path / "a.flac")), read(spoken(tmp_path / "b.mp4"))]
    read(captioned(tmp_path / "a.srt"), captioned(tmp_path / "b.srt"))
    assert [words(recording) for recording in media] == [FERRY, FERRY]


def test_a_bad_file_that_is_replaced_leaves_no_failure(archive, tmp_path):
    (tmp_path / "news.flac").write_text("not found")
    read(tmp_path / "news.flac")
    assert jobs.failures()
    read(spoken(tmp_path / "news.flac"))
    assert not jobs.failures()


def test_a_watched_folder_says_what_it_could_not_use(archive, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "empty.mp4").touch()
    (folder / "catalogue.xlsx").write_text("x")
    (folder / "manifest.csv").write_text("path,source\nabsent.mp4,HTV\n")
    scan_all([Watcher(folder, settle=0)])
    work(Phase.READ)
    problems = " ".join(watched_folders()[0].problems)
    assert all(part in problems for part in ("empty.mp4", 'no "path" or "file" column', "absent.mp4"))


def test_a_column_that_was_not_used_is_noted_and_is_no_fault(archive, tmp_path, client):
    (folder := tmp_path / "in").mkdir()
    captioned(folder / "news.srt")
    (folder / "manifest.csv").write_text("path,date,checked\nnews.srt,2016-01-05,2020-03-04\n")
    scan_all([Watcher(folder, settle=0)])
    assert not watched_folders()[0].problems
    assert '<p class="muted">manifest.csv' in client.get("/activity/").text
