"""Groups stories by average-link agglomerative clustering, which no order of its input affects."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.events.same_event import Matrix

MIN_CHANCE = 0.5  # the mean chance at which two groups join


class Block(NamedTuple):
    """A block is some rows that stay together."""

    rows: list[int]
    is_pinned: bool = False  # a person made it, so it never joins another such


def clusters(chances: Matrix, blocks: Sequence[Block]) -> list[list[int]]:
    """Returns the rows of each group. Every row must be in one block."""
    groups = [list(block.rows) for block in blocks]
    pinned = np.array([block.is_pinned for block in blocks])
    sizes = np.array([len(group) for group in groups], float)
    shares = np.zeros((len(groups), len(chances)))
    for own, group in zip(shares, groups, strict=True):
        own[group] = 1 / len(group)
    links = shares @ chances @ shares.T
    links[np.outer(pinned, pinned) | np.eye(len(groups), dtype=bool)] = -np.inf
    while len(groups) > 1:
        one, other = divmod(int(links.argmax()), len(groups))
        if links[one, other] < MIN_CHANCE:
            break
        # A group inherits every link that is barred to either of its parts, since those are minus infinity.
        links[one] = links[:, one] = np.average(links[[one, other]], axis=0, weights=sizes[[one, other]])
        links[other] = links[:, other] = -np.inf
        sizes[one] += sizes[other]
        groups[one], groups[other] = groups[one] + groups[other], []
    return [group for group in groups if group]
