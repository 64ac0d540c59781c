"""Orders stories by the moment at which their hits went on air.

The index knows only when each story began and ended, and channels are on air side by side. So the stories that could
fall on a page are read to find their moments, and all others are placed by those bounds.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from tantivy import Query

from search.index.schema import TIE_BITS
from search.index.snapshot import Snapshot

_TIER_SECONDS = 2**40  # more than lie between any two dates


class Chronology:
    """A chronology is the first stories of some tiers, each tier in order of time."""

    def __init__(self, snapshot: Snapshot, tiers: Sequence[Query], depth: int, newest: bool) -> None:
        self._sign = -1 if newest else 1
        self._bounds: dict[int, tuple[int, int, int]] = {}  # a story's tier, and its lowest and highest place in it
        for number, tier in enumerate(tiers):
            hits = snapshot.top(tier, depth - len(self._bounds), "newest" if newest else "oldest")
            columns = (snapshot.numbers(name, [address for _, address in hits]) for name in ("key", "oldest", "newest"))
            for key, oldest, latest in zip(*columns, strict=True):
                start, end = -oldest >> TIE_BITS, latest >> TIE_BITS
                low, high = (-end, -start) if newest else (start, end)
                self._bounds[key] = number * _TIER_SECONDS, low, max(low, high) if snapshot.has_airtimes else low
        self.keep(list(self._bounds))

    def keep(self, keys: Sequence[int]) -> None:
        """Leaves out all stories but these, which are in their present order."""
        self.keys = keys
        self._tiers, low, high = np.array([self._bounds[key] for key in keys], np.int64).reshape(-1, 3).T
        self._low, self._high = self._tiers + low, self._tiers + high

    def undecided(self, first: int, end: int) -> list[int]:
        """Returns the stories whose moments decide which take the places from `first` to before `end`."""
        if first >= (end := min(end, len(self.keys))):
            return []
        lowest, highest = self._low[first], np.partition(self._high, end - 1)[end - 1]
        doubtful = (self._low < self._high) & (self._high >= lowest) & (self._low <= highest)
        return [self.keys[place] for place in np.flatnonzero(doubtful).tolist()]

    def between(self, first: int, end: int, instants: Mapping[int, int]) -> list[int]:
        """Returns the stories in those places, given the instants of the undecided ones."""
        places = self._low.copy()
        for place in np.flatnonzero(np.isin(self.keys, list(instants))).tolist():
            places[place] = self._tiers[place] + self._sign * instants[self.keys[place]]
        order = np.argsort(places.clip(self._low, self._high), kind="stable")
        return [self.keys[place] for place in order[first:end]]
