"""Runs the HTTP server.

Cheroot hands a request's body over as it arrives, so an upload is written to disk just once.
"""

import errno
import resource
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any

from cheroot import server as http
from cheroot import wsgi
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections

from analysis.errors import NewsreelError

POOLED_THREADS = 64  # each keeps its connection to the database
EXTRA_THREADS = 1000  # for as long as slow viewers and uploads hold the others
EXTRA_AT_WORK = 16  # threads; with the pooled ones they stay below PostgreSQL's 100 connections
OPEN_FILES = 8192


class CannotListen(NewsreelError):
    pass


class _Gateway(wsgi.Gateway_10):
    def start_response(self, status: str, headers: Any, exc_info: Any = None) -> Any:
        # To keep the connection, Cheroot would read all the rest of a refused upload into memory.
        if self.req.chunked_read or getattr(self.req.rfile, "remaining", 0) > 1_000_000:
            self.req.close_connection = True
        return super().start_response(status, headers, exc_info)


class _ExtraThread(threading.Thread):
    """A thread that serves one request while the pool is busy."""


class _Connection(http.HTTPConnection):
    thread_slot: threading.Semaphore

    def communicate(self) -> bool:
        try:
            return super().communicate()
        finally:
            self.thread_slot.release()


class _Server(wsgi.Server):
    """No request waits for a thread, since a slow client may hold one for hours."""

    ConnectionClass = _Connection

    def __init__(self, address: tuple[str, int]) -> None:
        super().__init__(address, self._answer, POOLED_THREADS, request_queue_size=1024, timeout=60, shutdown_timeout=1)
        self._django = get_wsgi_application()
        self._pooled, self._extra = threading.Semaphore(POOLED_THREADS), threading.Semaphore(EXTRA_THREADS)
        self._turns = threading.Semaphore(EXTRA_AT_WORK)

    def process_conn(self, conn: Any) -> None:
        if self._pooled.acquire(blocking=False):
            conn.thread_slot = self._pooled
            super().process_conn(conn)
        elif self._extra.acquire(blocking=False):
            conn.thread_slot = self._extra
            _ExtraThread(target=self._serve_once, args=[conn], daemon=True).start()
        else:
            with suppress(OSError):
                http.HTTPRequest(self, conn).simple_response("503 Service Unavailable", "Newsreel is too busy.")
            conn.close()

    def _serve_once(self, conn: _Connection) -> None:
        keep_open = False
        try:
            with suppress(ConnectionError):
                keep_open = conn.communicate()
        finally:
            connections.close_all()
            if keep_open:
                self.put_conn(conn)
            else:
                conn.close()

    def _answer(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        with ExitStack() as turn:
            # A request with a body takes no turn, because its sender decides how long that would last.
            if isinstance(threading.current_thread(), _ExtraThread) and environ["REQUEST_METHOD"] in ("GET", "HEAD"):
                turn.enter_context(self._turns)
            response = self._django(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        response.close()
        return []


def _allow_open_files() -> None:
    """Each viewer takes a socket and a file, and the usual allowance is 1,024 or less."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, OPEN_FILES) if most >= 0 else OPEN_FILES, most))


def bind_server(port: int) -> wsgi.Server:
    _allow_open_files()
    server = _Server((settings.BIND, port))
    server.gateway = _Gateway
    server.max_request_header_size = 64_000
    server.keep_alive_conn_limit = 200
    try:
        server.prepare()
    except OSError as error:
        taken = f"Errno {errno.EADDRINUSE}" in str(error)
        reason = "another program is using it. Choose another with --port" if taken else error
        raise CannotListen(f"Cannot listen on port {port} of {settings.BIND}: {reason}.") from error
    return server
