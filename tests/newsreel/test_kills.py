"""SIGKILL, in real processes. benchmarks/kills.py does the same at random moments, for longer."""

import signal
import subprocess
import sys

import psutil
import pytest

from studio.processes import environment, eventually, free_port, is_listening, newsreel, start
from tests.bulletins import captioned, spoken

# Dies the first time that each stage has done its work and is about to commit it, and around the index's commit.
# The libraries are imported once and each life is forked from that, which keeps the test short.
DYING_AT_EVERY_STAGE = """
import os, pathlib, signal, sys
from contextlib import contextmanager
from newsreel.archive import open_archive
open_archive()
from django.db import connection
from ingest.queue.leases import Lease
from newsreel import cli
import newsreel.commands.ingesting
from search import indexer

diary = pathlib.Path(sys.argv.pop())

def die_once(place):
    if place not in diary.read_text().splitlines():
        diary.write_text(diary.read_text() + place + "\\n")
        os.kill(os.getpid(), signal.SIGKILL)

saving, records = Lease.saving, indexer.records

@contextmanager
def fatal_saving(lease):
    with saving(lease):
        yield
        lease.job.refresh_from_db()
        die_once(lease.job.stage or "Queueing")

def fatal_records(keys):
    die_once("Indexing")
    return records(keys)

Lease.saving, indexer.records = fatal_saving, fatal_records
connection.close()
while True:
    if not (child := os.fork()):
        cli.main()
    if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
        sys.exit(code)
"""


def contents(home):
    return newsreel(home, "export").stdout, newsreel(home, "search", "storm", "--json").stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("incoming")
    spoken(folder / "news.ts")
    captioned(folder / "news.srt")
    return folder


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, folder):
    home = tmp_path_factory.mktemp("undisturbed")
    assert newsreel(home, "ingest", folder).returncode == 0
    return contents(home)


def test_an_ingest_killed_at_every_stage_ends_like_one_that_was_never_disturbed(tmp_path, folder, undisturbed):
    home, diary = tmp_path / "home", tmp_path / "diary"
    diary.touch()
    command = [sys.executable, "-c", DYING_AT_EVERY_STAGE, "ingest", folder, diary]
    subprocess.run(command, env=environment(home), check=True, timeout=600)
    places = diary.read_text().splitlines()
    assert len(places) >= 12 and {"Recognising speech", "Watching the pictures", "Indexing"} <= set(places)
    assert contents(home) == undisturbed
    assert newsreel(home, "verify", "--check-only").returncode == 0


def test_a_killed_server_takes_its_worker_with_it_and_ctrl_c_stops_everything(tmp_path, folder, undisturbed):
    port = free_port()
    for stop, is_due in ((signal.SIGKILL, lambda out: out), (signal.SIGINT, lambda out: out == undisturbed[0])):
        server = start(tmp_path, "serve", folder, "--port", port)
        try:
            eventually(lambda due=is_due: is_listening(port) and due(newsreel(tmp_path, "export").stdout), pause=1)
            family = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.send_signal(stop)
            server.wait(60)
        assert len(family) >= 3
        eventually(lambda family=family: not any(map(is_alive, family)), 20)
    assert server.returncode == 0 and contents(tmp_path) == undisturbed


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
