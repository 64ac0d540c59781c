"""Gives the chance that two stories report one happening."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.events.profiles import Bag, Profile

Matrix = NDArray[np.float32]
KEYS_A_STORY = 16


class Report(NamedTuple):
    """A report is a story as this model sees it."""

    profile: Profile
    day: float | None = None  # when it aired, in days from any fixed moment


def keys_of(profile: Profile) -> list[str]:
    """Returns the terms under which a story is filed, and under which its candidates are looked up."""
    return list(profile.bags.get("words", {}))[:KEYS_A_STORY]


def chances(reports: Sequence[Report]) -> Matrix:
    words = _cosines([each.profile.bags.get("words", {}) for each in reports])
    days = np.array([np.nan if each.day is None else each.day for each in reports])
    apart = np.nan_to_num(np.abs(days[:, None] - days), nan=1.0)
    return 1 / (1 + np.exp(3.0 + 0.7 * np.log1p(apart) - 25 * words))


def _cosines(bags: Sequence[Bag]) -> Matrix:
    shared = [term for term, count in Counter(term for bag in bags for term in bag).items() if count > 1]
    columns = {term: column for column, term in enumerate(shared)}
    rows = np.zeros((len(bags), len(columns)), np.float32)
    for row, bag in zip(rows, bags, strict=True):
        own = bag.keys() & columns.keys()
        row[[columns[term] for term in own]] = [bag[term] for term in own]
        row /= max(float(np.linalg.norm(list(bag.values()))), 1.0)
    return rows @ rows.T
