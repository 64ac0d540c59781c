import os

import pytest

from ingest.intake.uploads import BrokenUpload, TooLarge, clear_abandoned_uploads, store_upload
from ingest.intake.watcher import Watcher
from ingest.models import Phase
from library.models import Original, Recording
from library.removal import delete_recording
from tests.bulletins import BAKERY, captioned, spoken, work


def upload(path, name=None):
    data = path.read_bytes()
    return store_upload(name or path.name, [data[:10], data[10:]], len(data))


def test_a_watched_file_is_taken_only_when_it_has_stopped_growing(archive, tmp_path, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("ingest.intake.watcher.time.monotonic", lambda: now[0])
    (tmp_path / "in" / "deep").mkdir(parents=True)
    path, watcher = tmp_path / "in" / "deep" / "story.txt", Watcher(tmp_path / "in")
    for length in range(1, 4):
        path.write_text("The ferry left. " * length)
        watcher.scan()
        now[0] += 10
    assert not Original.objects.exists()
    watcher.scan()
    assert Original.objects.get().size == path.stat().st_size


def test_a_watched_folder_notices_a_manifest_and_does_not_bring_back_what_was_deleted(archive, tmp_path):
    captioned(tmp_path / "kept.srt")
    captioned(tmp_path / "gone.srt", BAKERY)
    Watcher(tmp_path, settle=0).scan()
    work(Phase.READ)
    delete_recording(Recording.objects.get(name="gone.srt"))
    (tmp_path / "manifest.csv").write_text("path,source\nkept.srt,Harbour Radio\n")
    Watcher(tmp_path, settle=0).scan()
    work(Phase.READ)
    assert list(Recording.objects.values_list("name", "source")) == [("kept.srt", "Harbour Radio")]


def test_an_upload_stays_inside_the_archive_and_goes_to_the_trash_when_deleted(archive, tmp_path):
    original = upload(captioned(tmp_path / "a.srt"), "../../..\\news.srt").original
    assert original.path().is_relative_to(archive / "uploads") and original.name == "news.srt"
    assert original.jobs.get().urgent
    work(Phase.READ)
    assert upload(tmp_path / "a.srt").known and len(list(archive.glob("uploads/**/*.srt"))) == 1
    delete_recording(original.recordings.get())
    assert [path.parts[-3] for path in archive.glob("**/news.srt")] == ["trash"]


def test_uploaded_captions_find_their_uploaded_media(archive, tmp_path):
    upload(captioned(tmp_path / "news.en.srt"))
    upload(spoken(tmp_path / "news.flac"))
    work(Phase.READ)
    assert Recording.objects.get().kind == "audio" and Recording.objects.get().stories.exists()


def test_two_uploads_with_one_name_are_both_kept(archive, tmp_path):
    first = upload(captioned(tmp_path / "news.srt")).original
    second = upload(captioned(tmp_path / "news.srt", BAKERY)).original
    assert "ferry" in first.path().read_text() and "bakery" in second.path().read_text()


def test_an_upload_that_is_cut_short_or_too_large_leaves_nothing(archive, settings):
    with pytest.raises(BrokenUpload):
        store_upload("a.mp4", [b"half"], 8)
    with pytest.raises(TooLarge):
        store_upload("a.mp4", [], settings.MAX_UPLOAD_BYTES + 1)
    assert not Original.objects.exists() and not [path for path in archive.rglob("*") if path.is_file()]


def test_what_a_killed_upload_left_is_cleared_and_one_under_way_is_not(archive):
    for name in ("abandoned", "under way"):
        (archive / "tmp" / name).mkdir(parents=True)
        (archive / "tmp" / name / "upload").touch()
    os.utime(archive / "tmp" / "abandoned" / "upload", (0, 0))
    clear_abandoned_uploads()
    assert [folder.name for folder in (archive / "tmp").iterdir()] == ["under way"]
