"""Keeps a Celery worker running and supplied with work, for `serve` and `worker`."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.utils import timezone

from ingest.queue import leases, recovery
from ingest.queue.routing import QUEUES_VARIABLE
from ingest.queue.tasks import announce_work
from newsreel.background import repeat

PATIENCE = 20  # seconds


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


def _interrupt_once(*_: object) -> None:
    """`timeout` and `make` signal both a process and its group, and the second signal would cut the stopping short."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    signal.alarm(PATIENCE)  # which ends the process, should anything hold it up
    raise KeyboardInterrupt


@contextmanager
def supervising(queues: list[str]) -> Iterator[threading.Event]:
    """Serves the queues until the block ends, which Ctrl-C and SIGTERM both bring about. Yields that event."""
    if queues:
        import newsreel.celery  # noqa: F401  (configures the app that sends the messages)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt_once)
    worker, ended = _Worker(queues), threading.Event()

    def tend() -> None:
        worker.keep_alive()
        leases.reclaim()
        announce_work(queues)

    tending = repeat(tend, 0.5, ended) if queues else None
    if queues:
        repeat(partial(recovery.retry_returned, timezone.now()), recovery.CHECK_EVERY, ended, rest=10)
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
