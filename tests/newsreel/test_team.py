"""The pipeline on real PostgreSQL and Redis, with a site and two workers."""

import json
import os
import shutil
import signal
from urllib.request import urlopen

import psutil
import psycopg
import pytest

from studio.processes import eventually, newsreel, postgres_programs, serving, start, stopped_after, team_servers
from tests.bulletins import BAKERY, FERRY, spoken, stories_file
from tests.newsreel.test_backup import SMALL_WRITER, unpacked

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not (postgres_programs() and shutil.which("redis-server")),
    reason="needs PostgreSQL and Redis",
)


def test_two_workers_share_the_jobs_and_one_finishes_what_the_killed_one_began(tmp_path):
    home, folder = tmp_path / "home", tmp_path / "incoming"
    spoken(folder / "ferry.flac", FERRY)
    spoken(folder / "bakery.flac", BAKERY)
    stories_file(
        folder / "wire.jsonl", {"id": "snow", "title": "Snow", "desk": "home", "text": "Snow closed the \u0000pass."}
    )
    with team_servers() as team, psycopg.connect(team["DATABASE_URL"], autocommit=True) as database:
        team |= {"NEWSREEL_JOBS": "2"}

        def column(query):
            return [row[0] for row in database.execute(query)]

        with (
            serving(home, folder, "--no-worker", **team) as site,
            stopped_after(start(home, "worker", **team)) as first,
            stopped_after(start(home, "worker", **team)) as second,
        ):
            recognising = "SELECT holder FROM ingest_job WHERE state = 'running' AND phase = 1"
            holder = psutil.Process(int(eventually(lambda: column(recognising), pause=0.02)[0].split()[1]))
            (first if first.pid in [parent.pid for parent in holder.parents()] else second).send_signal(signal.SIGKILL)
            eventually(lambda: column("SELECT state FROM ingest_job") == ["done"] * 8)
            eventually(lambda: not column("SELECT id FROM library_outbox"))
            with urlopen(f"{site}/api/search?q=storm") as response:
                assert [result["recording"] for result in json.load(response)["results"]] == ["ferry.flac"]
            assert column("SELECT count(*) FROM library_storyresult WHERE name = 'headline'") == [3]
            for path in ("recordings/?name=snow&only=troubled", "recordings.csv", "mentions/each.csv?q=storm"):
                with urlopen(f"{site}/{path}") as response:
                    assert response.read()
            assert newsreel(home, "backup", tmp_path / "backup", **team).returncode == 0
        exported = newsreel(home, "export", **team).stdout

        # The backup goes from PostgreSQL to SQLite, and from there back to PostgreSQL.
        assert newsreel(tmp_path / "single", "restore", tmp_path / "backup").returncode == 0
        assert newsreel(tmp_path / "single", "backup", tmp_path / "second backup").returncode == 0
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        assert newsreel(tmp_path / "again", "restore", tmp_path / "second backup", **team).returncode == 0
        assert newsreel(tmp_path / "again", "export", **team).stdout == exported
        more = stories_file(tmp_path / "more.jsonl", {"text": "Rain followed."})
        assert newsreel(tmp_path / "again", "ingest", "--quick", more, **team).returncode == 0


def test_a_backup_of_the_first_release_restores_to_postgresql_and_is_upgraded_there(tmp_path):
    with team_servers() as team:
        assert newsreel(tmp_path, "restore", unpacked("edited-backup-1", tmp_path), **team).returncode == 0
        assert newsreel(tmp_path, "upgrade", "--keep-speech", **team, **SMALL_WRITER).returncode == 0
        assert "Heater blamed for blaze" in newsreel(tmp_path, "search", "investigators", **team).stdout
        assert newsreel(tmp_path, "verify", "--check-only", **team).returncode == 0
