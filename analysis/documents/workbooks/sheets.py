"""Defines what the reader of each kind of workbook gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class Line(NamedTuple):
    """A line is a row's number, counted from 1, and its filled cells by their column, counted from 0."""

    number: int
    cells: dict[int, str]


class Merge(NamedTuple):
    row: int
    column: int
    last_row: int
    last_column: int


@dataclass
class Sheet:
    """Its merges and uncalculated formulas are all known only once its lines have been read."""

    name: str
    lines: Iterator[Line] = field(default_factory=lambda: iter(()))
    merges: list[Merge] = field(default_factory=list)
    uncalculated: list[int] = field(default_factory=list)  # the rows of formulas that were saved without a value
