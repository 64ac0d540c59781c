"""The Celery side of the queue. A message only says that a queue has work: the database says which job is next."""

import logging
import os

from celery import current_app, shared_task
from kombu.exceptions import OperationalError

from analysis.errors import NewsreelError
from ingest.disk import DiskFull
from ingest.models import Phase
from ingest.queue import leases
from ingest.queue.routing import QUEUES, QUEUES_VARIABLE
from ingest.queue.worker import run_next_job

log = logging.getLogger(__name__)


def phases_of(queues: list[str]) -> list[Phase]:
    return [Phase[name] for queue in queues for name in QUEUES[queue]]


@shared_task(name="work")
def work() -> None:
    try:
        while run_next_job(phases_of(os.environ[QUEUES_VARIABLE].split(","))):
            pass
    except DiskFull as error:
        log.error("%s", error)


def announce_work(queues: list[str]) -> None:
    """Keeps one message in each queue that has work. A lost or repeated message does no harm."""
    if busy := [queue for queue in queues if leases.ready(phases_of([queue])).exists()]:
        try:
            with current_app.connection_for_write() as broker:
                for queue in busy:
                    if not broker.default_channel.queue_declare(queue).message_count:
                        work.apply_async(queue=queue, connection=broker)
        except OperationalError as error:
            raise NewsreelError(f"No job can start, because the broker cannot be used: {error}") from error
