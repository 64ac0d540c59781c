"""Finds files in a folder by name, at a cost that hardly grows with the folder, even while it is filling."""

import os
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from analysis.documents.stamps import settled_stamp
from analysis.documents.stems import folded, stem_of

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


class Listing:
    """The names in one folder. Listing it again costs work only for those that have come or gone."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._names: set[str] = set()
        self._in_order: list[tuple[str, str]] = []  # each name, after its folded spelling
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        self._by_suffix: dict[str, set[str]] = defaultdict(set)
        self._stamp: tuple[int, int] | None = None
        self._made = (-float("inf"), -float("inf"))

    def with_stem(self, stem: str) -> list[str]:
        with self._lock:
            self._refresh()
            return sorted(self._by_stem.get(stem, ()))

    def starting_with(self, stem: str, separators: str) -> list[str]:
        """Returns the names in which one of these separators follows this folded stem."""
        with self._lock:
            self._refresh()
            edges = ((stem + each, stem + chr(ord(each) + 1)) for each in sorted(separators))
            runs = (slice(*(bisect_left(self._in_order, (edge,)) for edge in pair)) for pair in edges)
            return [name for run in runs for _, name in self._in_order[run]]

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
            self._by_stem[stem_of(name)] ^= {name}
            self._by_suffix[name[name.rfind(".") :].lower()] ^= {name}
        kept = self._in_order if names >= self._names else [each for each in self._in_order if each[1] in names]
        self._in_order = sorted(kept + [(folded(name), name) for name in names - self._names])
        self._names = names


def listing_of(folder: Path) -> Listing:
    return _kept(folder.absolute())


_kept = lru_cache(maxsize=FOLDERS_KEPT)(Listing)
