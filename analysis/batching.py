"""Groups work into batches: by count, or so that long stories take no more memory than short ones."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

CHARACTERS_A_BATCH = 100_000
CHARACTERS_A_SECOND = 15  # of speech, by which a text and a recording are compared
T = TypeVar("T")


def characters_in(length: float, timed: bool) -> float:
    return length * CHARACTERS_A_SECOND if timed else length


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Stands in for `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def batches(
    items: Iterable[T], most: int, characters: Callable[[T], float], room: int = CHARACTERS_A_BATCH
) -> Iterator[list[T]]:
    batch, size = list[T](), 0.0
    for item in items:
        if batch and (len(batch) == most or size + characters(item) > room):
            yield batch
            batch, size = [], 0.0
        batch.append(item)
        size += characters(item)
    if batch:
        yield batch
