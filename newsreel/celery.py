"""The Celery app. `newsreel.supervisor` runs this module as the worker process."""

import logging
import os
import signal
import sys
import threading
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging
from django.conf import settings

from analysis.cores import jobs_per_machine

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsreel.settings")
app = Celery("newsreel", include=["ingest.queue.tasks"])
app.set_default()
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.BROKER_URL:
    app.conf.broker_url = settings.BROKER_URL
else:
    _folder = settings.HOME / "broker"
    _folder.mkdir(exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"  # the name means nothing, but Kombu warns without one
    app.conf.broker_transport = "newsreel.broker:Transport"
    app.conf.broker_transport_options = {
        **dict.fromkeys(("data_folder_in", "data_folder_out"), str(_folder)),
        "polling_interval": 0.2,
    }


def _die_with_supervisor() -> None:
    """It holds our standard input open, so that we end even when it is killed outright."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


@setup_logging.connect
def _log_finished_jobs(**_: object) -> None:
    """Connecting this also keeps Celery from replacing Django's logging."""
    logging.getLogger("ingest").setLevel(logging.INFO)


if __name__ == "__main__":
    warnings.simplefilter("ignore", SecurityWarning)  # on being root, which matters only for pickled messages
    os.nice(10)  # people who are searching come first
    threading.Thread(target=_die_with_supervisor, daemon=True).start()
    # One process more than there are slots, so that new files are read while others are recognised.
    processes = str(jobs_per_machine() + 1)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--queues", sys.argv[1], "--concurrency", processes, *alone])
