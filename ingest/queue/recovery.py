"""Tries again the jobs that failed for want of their file, once it can be read."""

import socket
from datetime import datetime

from django.db.models import Q

from ingest.queue import jobs
from library.models import Original

CHECK_EVERY = 3.0  # seconds


def can_be_read(original: Original) -> bool:
    if not (path := original.path()) or not original.source():
        return False
    try:
        with path.open("rb") as file:
            return bool(file.read(1))
    except OSError:
        return False


def retry_returned(started: datetime) -> None:
    """What has failed on another machine since this process `started` is left to it, as it may still lack the file."""
    ours = Q(holder__startswith=f"{socket.gethostname()} ") | Q(updated_at__lt=started)
    awaiting = jobs.failures().filter(ours, awaits_file=True).prefetch_related("original__copies")
    jobs.retry(job for job in awaiting if can_be_read(job.original))
