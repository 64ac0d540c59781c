"""`formats/` holds an archive and its backup as the first release wrote them. They are never made again."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from studio.processes import newsreel

FORMATS = Path(__file__).with_name("formats")
PEOPLE_S_TABLES = ("auth_user", "library_edit", "library_note", "library_clip", "library_preference", "newsreel_token")


def unpacked(name, folder):
    with tarfile.open(FORMATS / f"{name}.tar.gz") as packed:
        packed.extractall(folder, filter="data")
    return folder / name


def holds(actual, expected):
    """A later release may add fields."""
    if isinstance(expected, dict):
        return all(holds(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


def assert_whole(home):
    exported = [json.loads(line) for line in newsreel(home, "export").stdout.splitlines()]
    assert holds(exported, json.loads((FORMATS / "export-1.json").read_text()))
    assert "Trawler sails at dawn" in newsreel(home, "search", "trawler").stdout
    assert newsreel(home, "verify", "--check-only").returncode == 0
    with closing(sqlite3.connect(home / "archive.sqlite3")) as database:
        assert all(database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in PEOPLE_S_TABLES)
        assert database.execute("SELECT DISTINCT state FROM ingest_job").fetchall() == [("done",)]


def test_an_archive_of_format_1_opens_whole_and_its_backup_restores_it(tmp_path):
    home = unpacked("archive-1", tmp_path)
    assert_whole(home)
    assert newsreel(home, "backup", tmp_path / "backup").returncode == 0
    assert "not an empty folder" in newsreel(home, "backup", tmp_path / "backup").stderr
    assert "not empty" in newsreel(home, "restore", tmp_path / "backup").stderr
    shutil.rmtree(home)
    assert newsreel(tmp_path / "new", "restore", tmp_path / "backup").returncode == 0
    assert_whole(tmp_path / "new")


def test_a_backup_of_format_1_restores_whole(tmp_path):
    assert newsreel(tmp_path / "home", "restore", unpacked("backup-1", tmp_path)).returncode == 0
    assert_whole(tmp_path / "home")


def rewrite_manifest(backup, change):
    manifest = json.loads((backup / "backup.json").read_text())
    change(manifest)
    (backup / "backup.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda backup: (backup / "backup.json").unlink(), "not a finished backup"),
        (lambda backup: next(backup.rglob("*.mp4")).write_text("changed"), "damaged"),
        (lambda backup: rewrite_manifest(backup, lambda found: found.update(format=2)), "newer Newsreel"),
        (
            lambda backup: rewrite_manifest(backup, lambda found: found["sha256"].update({"files/%2E%2E/x": ""})),
            "outside",
        ),
    ],
)
def test_a_bad_backup_is_refused_before_anything_is_written(tmp_path, damage, message):
    backup = unpacked("backup-1", tmp_path)
    damage(backup)
    run = newsreel(tmp_path / "home", "restore", backup)
    assert run.returncode == 1 and message in run.stderr
    assert not (tmp_path / "home" / "uploads").exists()
