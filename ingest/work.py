"""Runs stages on a recording, skipping those whose stored result is still good."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from analysis.errors import NewsreelError
from analysis.media.info import MediaInfo
from analysis.pretrained.store import ModelUnavailable
from analysis.timeline import Evidence
from ingest.disk import is_full_disk
from ingest.leases import Lease
from library import results
from library.digests import digest
from library.models import Original, Recording
from library.results import Stored
from library.view import View

log = logging.getLogger(__name__)
T = TypeVar("T")


class Offline(NewsreelError):
    def __init__(self, original: Original) -> None:
        super().__init__(f"{original.name} is offline: it was moved, changed or removed.")


def path_of(original: Original) -> Path:
    if path := original.path():
        return path
    raise Offline(original)


def explained(error: Exception) -> str:
    """Call while handling the error: one that we did not foresee is logged with its traceback."""
    if isinstance(error, NewsreelError):
        return str(error)
    log.exception("Unexpected error")
    return f"Unexpected error: {type(error).__name__}: {error}"


@dataclass(frozen=True)
class Stage(Generic[T]):
    result: Stored[T]
    label: str
    version: int  # raise it when the stage's output improves; what depends on it is then redone too
    compute: Callable[["Work"], T]
    needs: tuple[Stored[Any], ...] = ()
    choices: Callable[["Work"], object] = lambda work: None  # whatever else the result depends on


@dataclass
class Work:
    recording: Recording
    lease: Lease
    stamp: str = ""  # of the stage that is running
    notices: list[str] = field(default_factory=list)  # from that stage, for the recording's page
    failures: list[str] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return path_of(self.recording.original)

    @property
    def info(self) -> MediaInfo:
        info = results.MEDIA.of(self.recording)
        assert info, "media is probed when its recording is made"
        return info

    @property
    def evidence(self) -> Evidence:
        return View(self.recording, edits=[]).computed

    def _stamps(self) -> dict[str, str]:
        return dict(self.recording.results.values_list("name", "stamp"))

    def has(self, result: Stored[Any]) -> bool:
        return result.name in self._stamps()

    def run(self, *stages: Stage[Any]) -> None:
        for stage in stages:
            stamps = self._stamps()
            self.stamp = digest(stage.version, [stamps.get(need.name) for need in stage.needs], stage.choices(self))
            if stamps.get(stage.result.name) != self.stamp:
                self.lease.begin(stage.label)
                self.notices = []
                value = stage.compute(self)
                with self.lease.saving():
                    stage.result.save(self.recording, value, self.stamp, self.notices)

    def attempt(self, *stages: Stage[Any]) -> None:
        """A stage that fails here costs its own feature alone."""
        for stage in stages:
            try:
                self.run(stage)
            except Exception as error:
                if is_full_disk(error):
                    raise
                whole = isinstance(error, Offline | ModelUnavailable)
                self.failures.append(explained(error) if whole else f"{stage.label} failed. {explained(error)}")
