"""Progress and messages, on standard error: bars on a terminal, and a line for each stage in a log."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from analysis.timeline import Progress as Report
from analysis.timeline import clock

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from ingest.models import Job

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(message.encode(errors="replace").decode())


def _bars(time_left: TextColumn | TimeRemainingColumn) -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), time_left
    return Progress(*columns, console=_console, transient=True, redirect_stdout=False, disable=not _console.is_terminal)


@contextmanager
def bar(label: str) -> Iterator[Report]:
    with _bars(TimeRemainingColumn()) as bars:
        task = bars.add_task(label, total=1.0)
        yield lambda share: bars.update(task, completed=share)


@contextmanager
def showing_jobs(checksums: set[str], open_jobs: "QuerySet[Job]") -> Iterator[None]:
    """Reads the database, so it shows the jobs that a worker has taken too."""
    from ingest.backlog import backlog
    from newsreel.supervisor import repeat

    bars, ended = _bars(TextColumn("{task.fields[left]}")), threading.Event()
    overall = bars.add_task("All files", total=len(checksums), left="")
    tasks: dict[int, TaskID] = {}
    logged: dict[int, tuple[str, int]] = {}

    def look() -> None:
        state = backlog()
        left = len(checksums.intersection(open_jobs.values_list("original_id", flat=True)))
        bars.update(overall, completed=len(checksums) - left, left=_left(state.seconds_left))
        running = {job.id: job for job in state.running if job.stage}
        for job_id in tasks.keys() - running.keys():
            bars.remove_task(tasks.pop(job_id))
        for job in running.values():
            label, remaining = f"{_fitted(job.original.name)}: {job.stage}", _left(job.seconds_left)
            if job.id not in tasks:
                tasks[job.id] = bars.add_task(label, total=1.0, left="")
            bars.update(tasks[job.id], description=label, completed=job.share, left=remaining)
            step = job.stage, int(job.share * 4)
            if bars.disable and logged.get(job.id) != step:
                logged[job.id] = step
                say(f"{label}, {job.share:.0%}, {remaining}" if remaining else label)

    with bars:
        looking = repeat(look, 0.4, ended, rest=10)
        try:
            yield
        finally:
            ended.set()
            looking.join()


def _fitted(name: str) -> str:
    """On a terminal, the stage, the bar and the time left need the rest of the line."""
    room = max(12, _console.width - 58) if _console.is_terminal else len(name)
    return name if len(name) <= room else f"{name[: room - 1]}…"


def _left(seconds: float | None) -> str:
    return f"{clock(seconds)} left" if seconds else ""
