"""The real server under slow viewers, and the Add page when it goes away."""

import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from ingest.models import Phase
from library import results
from newsreel.server import POOLED_THREADS
from newsreel.web.files import media
from studio.processes import eventually
from tests.ingest.test_queue import queued


def sent(site, method, path):
    """Returns a connection that takes in next to nothing until it is read."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(20)
    connection.connect(("127.0.0.1", urlsplit(site).port))
    connection.sendall(f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
    return connection


def test_slow_viewers_hold_up_nobody_and_one_too_many_is_refused(bulletin, site, monkeypatch):
    with (bulletin.folder / "long.mp4").open("wb") as file:
        file.truncate(100_000_000)
    results.PLAYABLE.save(bulletin, "long.mp4")
    monkeypatch.setattr(media, "MAX_VIEWERS", POOLED_THREADS + 20)
    path = f"/r/{bulletin.id}/media"
    with ExitStack() as viewers:
        for _ in range(media.MAX_VIEWERS):
            assert viewers.enter_context(sent(site, "GET", path)).recv(12) == b"HTTP/1.1 200"
        with requests.Session() as visitor:
            assert all(visitor.get(site + page, timeout=20).ok for page in ("/health", "/", "/activity/"))
        assert requests.get(site + path, timeout=20).status_code == 503
    eventually(lambda: requests.head(site + path).ok, 20)


@pytest.mark.parametrize("path", ["/", "/health", "/nowhere", "/api/backlog", "/static/js/site.js"])
def test_an_answer_to_head_has_no_body(site, path):
    with sent(site, "HEAD", path) as connection:
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1") and answer.partition(b"\r\n\r\n")[2] == b""


def test_the_page_shows_no_work_while_the_server_is_down(page):
    queued("tape.mp4", Phase.READ)
    page.goto("/activity/", wait_until="networkidle")
    page.context.set_offline(True)
    expect(page.locator("#backlog")).to_have_text("Newsreel cannot be reached. Is it still running?")
    expect(page.get_by_label("Work is under way")).to_have_count(0)
    page.context.set_offline(False)
    expect(page.locator("#backlog")).to_contain_text("tape.mp4")
    page.faults.clear()  # the browser logs each request that failed
