"""Collapses near-duplicates, the airings of one story, into one result by their MinHash signatures."""

from collections.abc import Sequence

import numpy as np

from search.index.clauses import one_of
from search.index.schema import MINHASH_BYTES, MINHASH_FIELDS
from search.index.snapshot import Snapshot

COLLAPSE_DEPTH = 500  # results; those further down are listed one by one
MIN_JACCARD = 0.5  # of two stories' word pairs: what is left when one word in ten of each is misheard


def collapse_duplicates(snapshot: Snapshot, keys: Sequence[int]) -> dict[int, list[int]]:
    """Returns the keys in their order, each with the later ones that duplicate it."""
    addresses = snapshot.addresses(one_of("key", keys[:COLLAPSE_DEPTH]), COLLAPSE_DEPTH)
    columns = np.array([snapshot.numbers(field, addresses) for field in MINHASH_FIELDS], np.int64)
    minhash_of = dict(zip(snapshot.numbers("key", addresses), columns.T, strict=True))
    minhashes = (
        np.array([minhash_of[key] for key in keys[:COLLAPSE_DEPTH]], np.int64).view(np.uint8).reshape(-1, MINHASH_BYTES)
    )
    shared = np.zeros((len(minhashes), len(minhashes)), np.uint8)
    for column in np.ascontiguousarray(minhashes.T):
        shared += column[:, None] == column
    groups: dict[int, list[int]] = {key: [] for key in keys}
    for first, later in np.argwhere(np.triu(shared >= MIN_JACCARD * MINHASH_BYTES, 1)).tolist():
        if keys[first] in groups and keys[later] in groups:
            groups[keys[first]].append(keys[later])
            del groups[keys[later]]
    return groups
