"""Keeps a Celery worker and the recurring chores running, for `serve` and `worker`."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import connection

from analysis.errors import NewsreelError
from ingest import leases
from ingest.disk import DiskFull, is_full_disk
from ingest.tasks import QUEUES_VARIABLE, announce_work

log = logging.getLogger(__name__)


def repeat(chore: Callable[[], object], pause: float, until: threading.Event, rest: float = 0.0) -> threading.Thread:
    """Runs a chore in a thread, whatever goes wrong. After each round it also rests `rest` times as long as it took."""

    def loop() -> None:
        complaint = ""
        while not until.is_set():
            began = time.monotonic()
            try:
                chore()
                complaint = ""
            except Exception as error:
                problem = DiskFull() if is_full_disk(error) else error
                if str(problem) != complaint:
                    log.error("%s", problem, exc_info=not isinstance(problem, NewsreelError))
                complaint = str(problem)
                connection.close()
            until.wait(5.0 if complaint else pause + rest * (time.monotonic() - began))
        connection.close()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    return thread


class _Worker:
    def __init__(self, queues: list[str]) -> None:
        self._queues = ",".join(queues)
        self._process: subprocess.Popen[bytes] | None = None

    def keep_alive(self) -> None:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "newsreel.celery", self._queues],
                stdin=subprocess.PIPE,
                stdout=sys.stderr,
                env={**os.environ, QUEUES_VARIABLE: self._queues, "C_FORCE_ROOT": "1"},
                start_new_session=True,
            )

    def stop(self) -> None:
        """Jobs save as they go and are built to be killed, so there is nothing to wait for."""
        if self._process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.communicate()


@contextmanager
def working(queues: list[str]) -> Iterator[threading.Event]:
    """Serves the queues until the block ends, which Ctrl-C and SIGTERM both bring about. Yields that event."""
    import newsreel.celery  # noqa: F401  (configures the app that sends the messages)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    worker, ended = _Worker(queues), threading.Event()

    def tend() -> None:
        worker.keep_alive()
        leases.reclaim()
        announce_work(queues)

    tending = repeat(tend, 0.5, ended) if queues else None
    try:
        with suppress(KeyboardInterrupt):
            yield ended
    finally:
        ended.set()
        if tending:
            tending.join(5)
            worker.stop()
            time.sleep(0.2)  # for the pool's processes to go
            leases.reclaim(stopped_by_us=True)
