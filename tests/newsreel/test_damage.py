"""Real commands on archives that are damaged, read-only or closed to them."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
import requests

from studio import processes
from studio.processes import eventually, newsreel, serving
from tests.bulletins import BAKERY, captioned


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """An archive with an upload, which its server has left."""
    home = tmp_path_factory.mktemp("filled") / "home"
    with serving(home) as site:
        requests.post(f"{site}/api/uploads?name=news.srt", captioned(home.parent / "news.srt").read_bytes())
        eventually(lambda: "dawn" in requests.get(f"{site}/api/search?q=ferry").text)
    return home


@pytest.fixture
def home(filled, tmp_path):
    return shutil.copytree(filled, tmp_path / "home")


@pytest.fixture
def bound_by_permissions(monkeypatch):
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root reads and writes whatever the permissions say")
        plain = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        monkeypatch.setattr(processes, "COMMAND", [*plain, *processes.COMMAND])


def make_read_only(home):
    for path in (*home.rglob("*"), home):
        path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def test_after_a_clean_exit_the_database_s_own_file_holds_everything(filled, tmp_path):
    with closing(sqlite3.connect(shutil.copy(filled / "archive.sqlite3", tmp_path))) as alone:
        assert alone.execute("SELECT name FROM library_recording").fetchall() == [("news.srt",)]


@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_cut_or_lost_database_is_reported_and_nothing_is_made_in_its_place(home, share):
    file = home / "archive.sqlite3"
    file.unlink() if share is None else os.truncate(file, int(file.stat().st_size * share))
    index = sorted((home / "index").rglob("*"))
    for command in (["verify"], ["search", "ferry"]):
        done = newsreel(home, *command)
        assert done.returncode == 1 and "damaged or lost" in done.stderr and "Traceback" not in done.stderr
    assert sorted((home / "index").rglob("*")) == index and (share or not file.exists() or not file.stat().st_size)


def test_damage_inside_the_database_is_reported_and_not_repaired_over(home):
    with closing(sqlite3.connect(home / "archive.sqlite3")) as database:
        page = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'library_story'").fetchone()[0]
    with (home / "archive.sqlite3").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    for command in (["verify"], ["backup", home.parent / "backup"]):
        done = newsreel(home, *command)
        assert done.returncode == 1 and "damaged" in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_verify_does_not_pass_a_folder_that_has_no_archive(tmp_path):
    done = newsreel(tmp_path, "verify")
    assert done.returncode == 1 and "no archive" in done.stderr and not (tmp_path / "archive.sqlite3").exists()


def test_a_backup_reports_an_upload_that_is_cut_short(home, tmp_path):
    os.truncate(next(home.glob("uploads/**/news.srt")), 40)
    done = newsreel(home, "backup", tmp_path / "backup")
    assert done.returncode == 1 and "news.srt is cut short" in done.stderr


def test_a_read_only_archive_is_searched_served_and_backed_up_and_refuses_changes(home, tmp_path, bound_by_permissions):
    make_read_only(home)
    assert "dawn" in newsreel(home, "search", "ferry").stdout
    assert newsreel(home, "backup", tmp_path / "backup").returncode == newsreel(home, "verify").returncode == 0
    refused = newsreel(home, "ingest", captioned(tmp_path / "more.srt", BAKERY))
    assert "is read-only" in refused.stderr and "Traceback" not in refused.stderr
    with serving(home) as site:
        assert "dawn" in requests.get(f"{site}/api/search?q=ferry").text and requests.get(f"{site}/health").ok
        assert "is read-only" in requests.post(f"{site}/api/uploads?name=a.txt", b"News.").text


@pytest.mark.parametrize("kept", [("", "-wal", "-shm"), ("", "-wal")])
def test_a_read_only_snapshot_keeps_what_was_in_its_log_and_needs_no_index(home, tmp_path, bound_by_permissions, kept):
    (snapshot := tmp_path / "snapshot").mkdir()
    with closing(sqlite3.connect(home / "archive.sqlite3", isolation_level=None)) as database:
        database.execute("UPDATE library_story SET title = 'Only in the log'")
        for ending in kept:
            shutil.copy(home / f"archive.sqlite3{ending}", snapshot)
    make_read_only(snapshot)
    done = newsreel(snapshot, "search", "ferry")
    assert "Only in the log" in done.stdout, done.stderr


def test_watched_files_are_read_once_their_permissions_are_mended(home, tmp_path, bound_by_permissions):
    (folder := tmp_path / "news").mkdir()
    queued, closed = captioned(folder / "queued.srt", BAKERY), captioned(folder / "closed.srt", "Snow fell. It melted.")
    closed.chmod(0)
    with serving(home, "--no-worker", folder) as site:
        eventually(lambda: "queued.srt" in requests.get(f"{site}/api/jobs").text)
    queued.chmod(0)
    with serving(home, folder) as site:
        eventually(lambda: requests.get(f"{site}/activity/").text.lower().count("permission denied") == 2)
        for file in (queued, closed):
            file.chmod(0o644)
        eventually(lambda: len(requests.get(f"{site}/api/recordings").json()["recordings"]) == 3, 60)
