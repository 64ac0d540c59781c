"""Collapses near-duplicates, the airings of one story, into one result by their MinHash signatures."""

from collections.abc import Sequence

import numpy as np

from search.index.clauses import one_of
from search.index.schema import SKETCH_BYTES, SKETCH_FIELDS
from search.index.snapshot import Snapshot

FOLDED = 500  # results; those further down are listed one by one
SHARED = 0.5  # of two stories' word pairs: what is left when one word in ten of each is misheard


def folded(snapshot: Snapshot, keys: Sequence[int]) -> dict[int, list[int]]:
    """Returns the keys in their order, each with the later ones that duplicate it."""
    addresses = snapshot.addresses(one_of("key", keys[:FOLDED]), FOLDED)
    columns = np.array([snapshot.numbers(field, addresses) for field in SKETCH_FIELDS], np.int64)
    sketch_of = dict(zip(snapshot.numbers("key", addresses), columns.T, strict=True))
    sketches = np.array([sketch_of[key] for key in keys[:FOLDED]], np.int64).view(np.uint8).reshape(-1, SKETCH_BYTES)
    shared = np.zeros((len(sketches), len(sketches)), np.uint8)
    for column in np.ascontiguousarray(sketches.T):
        shared += column[:, None] == column
    groups: dict[int, list[int]] = {key: [] for key in keys}
    for first, later in np.argwhere(np.triu(shared >= SHARED * SKETCH_BYTES, 1)).tolist():
        if keys[first] in groups and keys[later] in groups:
            groups[keys[first]].append(keys[later])
            del groups[keys[later]]
    return groups
