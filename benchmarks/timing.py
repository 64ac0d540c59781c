"""Wall-clock times of calls and of Newsreel's commands."""

import time
from collections.abc import Callable
from pathlib import Path

from studio.processes import newsreel


def seconds(run: Callable[..., object], *arguments: object, **named: object) -> float:
    began = time.perf_counter()
    run(*arguments, **named)
    return time.perf_counter() - began


def command(home: Path, *arguments: object) -> float:
    def run() -> None:
        finished = newsreel(home, *arguments)
        assert finished.returncode == 0, finished.stderr

    return seconds(run)
