"""The Celery app. `newsreel.supervisor` runs this module as the worker process."""

import logging
import os
import signal
import ssl
import sys
import threading
import warnings
from importlib import import_module

import django
from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import import_modules, setup_logging, task_postrun
from django.conf import settings
from django.db import connections

from analysis.cores import jobs_per_machine

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "newsreel.settings")
# Celery's own support for Django would import from the current folder, which may hold anybody's files.
app = Celery("newsreel", fixups=[])
app.set_default()
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    worker_proc_alive_timeout=60,  # seconds; a spawned process has everything to import before it reports
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.BROKER_URL:
    app.conf.broker_url = settings.BROKER_URL
    if settings.BROKER_URL.lower().startswith("rediss:"):
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}  # Kombu's default accepts any certificate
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


@import_modules.connect
def _load_tasks(**_: object) -> None:
    django.setup()
    import_module("ingest.queue.tasks")


@task_postrun.connect
def _release_database(**_: object) -> None:
    connections.close_all()


@setup_logging.connect
def _log_finished_jobs(**_: object) -> None:
    """Connecting this also keeps Celery from replacing Django's logging."""
    logging.getLogger("ingest").setLevel(logging.INFO)


if __name__ == "__main__":
    warnings.simplefilter("ignore", SecurityWarning)  # on being root, which matters only for pickled messages
    # On macOS the pool's processes are spawned. Unless told so, Celery takes them for forks and fails every task.
    os.environ["FORKED_BY_MULTIPROCESSING"] = "1"
    os.nice(10)  # people who are searching come first
    threading.Thread(target=_die_with_supervisor, daemon=True).start()
    # One process more than there are slots, so that new files are read while others are recognised.
    processes = str(jobs_per_machine() + 1)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--queues", sys.argv[1], "--concurrency", processes, *alone])
