"""Kills the server, which is also the indexer, and the worker's processes at random moments of an ingest.

Each archive that gets finished that way must equal one that was never disturbed.
"""

import random
import shutil
import sqlite3
import tempfile
import time
from argparse import ArgumentParser
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from studio.processes import eventually, free_port, newsreel, start
from studio.sample.running_order import SAMPLE

TINY = {"NEWSREEL_SPEECH_MODEL": "tiny", "NEWSREEL_QUERY_MODEL": "tiny"}
QUERIES = ("bridge", "Zibberly", "Kermit the Frog")


def rows(home: Path, query: str) -> list[tuple]:
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{home}/archive.sqlite3?mode=rw", uri=True)) as db,
    ):
        return db.execute(query).fetchall()
    return []


def contents(home: Path) -> list[str]:
    found = [newsreel(home, "search", query).stdout for query in QUERIES]
    return [*sorted(newsreel(home, "export").stdout.splitlines()), *found]


def disturbed(home: Path, folder: Path, jobs: int, chance: random.Random, kills: Counter[tuple[str, str]]) -> None:
    def is_finished() -> bool:
        states = rows(home, "SELECT state FROM ingest_job")
        assert ("failed",) not in states, rows(home, "SELECT error FROM ingest_job")
        return states == [("done",)] * jobs and not rows(home, "SELECT id FROM library_outbox")

    # A third death with no work saved would rightly set a file aside, and a kill may take two jobs with it.
    running = """SELECT holder, stage FROM ingest_job WHERE state = 'running'
        AND NOT EXISTS (SELECT 1 FROM ingest_job WHERE attempts + (state = 'waiting') >= 3)"""
    server = start(home, "serve", folder, "--port", free_port(), **TINY)
    while not is_finished():
        time.sleep(chance.uniform(0.1, 1.5))
        for holder, stage in rows(home, running)[:1]:
            victim = chance.choice(("server and indexer", "Celery's main process", "the job's process"))
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(int(holder.split()[1]))
                if server.pid not in [parent.pid for parent in process.parents()]:
                    continue
                {"server and indexer": server, "Celery's main process": process.parent()}.get(victim, process).kill()
                kills[stage or "Starting", victim] += 1
                eventually(lambda dying=process: not dying.is_running() or dying.status() == psutil.STATUS_ZOMBIE)
            if server.poll() is not None:
                server = start(home, "serve", folder, "--port", free_port(), **TINY)
    server.terminate()
    server.wait()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kills", type=int, default=100)
    arguments = parser.parse_args()
    chance, kills, verdicts = random.Random(1), Counter[tuple[str, str]](), []
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), Path(name, "incoming")
        folder.mkdir()
        for path in (
            SAMPLE,
            arguments.data / "news/ap-news-minute.mp4",
            *arguments.data.glob("captions/sidecar/hamburg*"),
        ):
            shutil.copy(path, folder)
        assert newsreel(scratch / "calm", "ingest", folder, **TINY).returncode == 0
        expected, jobs = contents(scratch / "calm"), len(rows(scratch / "calm", "SELECT id FROM ingest_job"))
        while kills.total() < arguments.kills:
            home = scratch / f"disturbed-{len(verdicts)}"
            disturbed(home, folder, jobs, chance, kills)
            verdicts.append(contents(home) == expected and newsreel(home, "verify", "--check-only").returncode == 0)
    print(f"{kills.total()} kills; {sum(verdicts)} of {len(verdicts)} archives equal the undisturbed one.\n")
    for column in (1, 0):
        print(", ".join(f"{name}: {count}" for name, count in Counter(key[column] for key in kills.elements()).items()))


if __name__ == "__main__":
    main()
