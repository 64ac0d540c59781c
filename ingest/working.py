"""Takes jobs one after another, as many at once as the machine has slots for."""

import tempfile
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from analysis.cores import jobs_per_machine
from ingest import leases, pipeline
from ingest.models import Phase
from library.digests import digest


@contextmanager
def _slot() -> Iterator[bool]:
    """Lock files on the machine's own disk, which the system frees when their holder dies."""
    for number in range(jobs_per_machine()):
        lock = FileLock(Path(tempfile.gettempdir(), f"newsreel-{digest(settings.HOME)}-{number}.lock"), timeout=0)
        try:
            lock.acquire()
        except Timeout:
            continue
        try:
            yield True
        finally:
            lock.release()
        return
    yield False


def work_once(phases: Sequence[Phase], only: Container[str] | None = None) -> bool:
    """Runs the next job, and says whether there was one. Reading needs no slot, so it never waits for recognition."""
    if Phase.READ in phases and (lease := leases.claim([Phase.READ], only)):
        pipeline.run(lease)
        return True
    with _slot() as free:
        lease = leases.claim([phase for phase in phases if phase != Phase.READ], only) if free else None
        if lease:
            pipeline.run(lease)
        return lease is not None
