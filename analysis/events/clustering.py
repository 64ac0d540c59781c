"""Groups stories by agglomerative clustering.

Two groups are linked by the mean chance between them, over the geometric mean of those within each. A big event is
told from many angles, and by the mean alone it would fall into a piece for each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.events.same_event import Matrix

MIN_LINK = 0.3  # at which two groups join; benchmarks/events.py chose it


class Block(NamedTuple):
    """A block is some rows that stay together."""

    rows: list[int]
    is_pinned: bool = False  # a person made it, so it never joins another such


def clusters(chances: Matrix, blocks: Sequence[Block] = (), min_link: float = MIN_LINK) -> list[list[int]]:
    """Returns the rows of each group. If there are blocks, every row must be in one."""
    blocks = blocks or [Block([row]) for row in range(len(chances))]
    groups, pinned = [list(block.rows) for block in blocks], np.array([block.is_pinned for block in blocks])
    members = np.zeros((len(groups), len(chances)))
    for own, group in zip(members, groups, strict=True):
        own[group] = 1
    sums = members @ chances @ members.T
    norms = np.sqrt(sums.diagonal())
    links = np.where(np.outer(pinned, pinned) | np.eye(len(groups), dtype=bool), 0, sums / np.outer(norms, norms))
    while links.max() >= min_link:
        one, other = divmod(int(links.argmax()), len(groups))
        groups[one], groups[other] = groups[one] + groups[other], []
        pinned[one] |= pinned[other]
        sums[one] += sums[other]
        sums[:, one] += sums[:, other]
        sums[other] = sums[:, other] = links[other] = links[:, other] = 0
        norms[one] = np.sqrt(sums[one, one])
        links[one] = links[:, one] = np.where(pinned & pinned[one], 0, sums[one] / (norms * norms[one]))
        links[one, one] = 0
    return [group for group in groups if group]
