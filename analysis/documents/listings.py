"""Finds files in a folder by name, at a cost that hardly grows with the folder, even while it is filling."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from analysis.documents.stamps import settled_stamp

FOLDERS_KEPT = 256

# The moment that `listed_since` gave, by the wall clock and by the one that cannot be set.
_since: ContextVar[tuple[float, float] | None] = ContextVar("since", default=None)


@contextmanager
def listed_since(moment: datetime) -> Iterator[None]:
    """Within the block, any listing made after this moment will do, so that a backlog of files shares one.

    It suits a job that was queued then: a file that arrives later brings its own job.
    """
    age = max(0.0, time.time() - moment.timestamp())
    token = _since.set((time.time() - age, time.monotonic() - age))
    try:
        yield
    finally:
        _since.reset(token)


def folded(name: str) -> str:
    return normalize("NFC", name).casefold()


class Listing:
    """The names in one folder. Listing it again costs work only for those that have come or gone."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._names: set[str] = set()
        self._by_first_part: dict[str, set[str]] = defaultdict(set)
        self._by_suffix: dict[str, set[str]] = defaultdict(set)
        self._stamp: tuple[int, int] | None = None
        self._made = (-float("inf"), -float("inf"))

    def namesakes(self, name: str) -> list[str]:
        """Returns the names that are like this one up to their first dot."""
        with self._lock:
            self._refresh()
            return sorted(self._by_first_part.get(_first_part(name), ()))

    def ending_in(self, suffixes: frozenset[str]) -> set[str]:
        with self._lock:
            self._refresh()
            return set().union(*(self._by_suffix.get(suffix, ()) for suffix in suffixes))

    def _refresh(self) -> None:
        since, stamp = _since.get(), settled_stamp(self._folder)
        is_recent = since and all(made > moment for made, moment in zip(self._made, since, strict=True))
        if (stamp and stamp == self._stamp) or (is_recent and not stamp and self._names):
            return
        self._stamp, self._made = stamp, (time.time(), time.monotonic())
        try:
            names = set(os.listdir(self._folder))  # noqa: PTH208  (making paths takes ten times as long)
        except OSError:
            names, self._stamp = set(), None
        for name in names ^ self._names:
            self._by_first_part[_first_part(name)] ^= {name}
            self._by_suffix[name[name.rfind(".") :].lower()] ^= {name}
        self._names = names


def listing_of(folder: Path) -> Listing:
    return _kept(folder.absolute())


_kept = lru_cache(maxsize=FOLDERS_KEPT)(Listing)


def _first_part(name: str) -> str:
    return folded(name).partition(".")[0]
