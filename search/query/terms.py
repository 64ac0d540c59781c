"""Defines a query's terms with their variants, and finds their occurrences in a story."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tantivy import Query

from analysis.text.forms import Term
from search.index.entries import Entry, Layers, layers_of


class Spelling(NamedTuple):
    """A variant is one run of indexed terms that a query term matches."""

    layer: Literal["forms", "stems"]
    words: tuple[str, ...]
    prefix: bool = False
    synonym: bool = False


@dataclass
class QueryTerm:
    label: str  # as typed
    spellings: list[Spelling]
    field: str = ""
    said: Sequence[Term] = ()
    position: int = 0  # among the query's words, stop words included
    wanted: bool = False  # a story may lack it
    audible: bool = False  # a phonetic match may stand for it
    query: Query = None  # type: ignore[assignment]
    stories: int = 0
    weight: float = 0.0


Name = Sequence[QueryTerm]
"""A speaker's name is the terms of one `speaker:` operand."""


def turns_of(entry: Entry, speakers: Sequence[Name]) -> list[range]:
    """Returns the ranges of positions in which any of the speakers speaks."""
    return [
        turn
        for name, turn in entry.turns
        if any(all(occurrences(layers_of(name, entry.language), word) for word in asked) for asked in speakers)
    ]


def sayings(entry: Entry, term: QueryTerm, speakers: Sequence[Name]) -> list[tuple[int, int, Spelling]]:
    """Returns the term's occurrences in the transcript. If speakers are named, only their turns count."""
    found = occurrences(entry.said, term)
    turns = turns_of(entry, speakers) if speakers and found else None
    return found if turns is None else [match for match in found if any(match[0] in turn for turn in turns)]


def occurrences(layers: Layers, term: QueryTerm) -> list[tuple[int, int, Spelling]]:
    """Returns the first and last position of each match, and its variant.

    Where variants overlap, the earlier and then the longer counts.
    """
    if len(term.spellings) == 1:
        return list(_occurrences(layers, term.spellings[0]))
    every = [match for way in term.spellings for match in _occurrences(layers, way)]
    kept: list[tuple[int, int, Spelling]] = []
    for match in sorted(every, key=lambda match: (match[0], -match[1])):
        if not kept or match[0] > kept[-1][1]:
            kept.append(match)
    return kept


def _occurrences(layers: Layers, way: Spelling) -> Iterator[tuple[int, int, Spelling]]:
    text: str = getattr(layers, way.layer)
    needle = f" {' '.join(way.words)}{'' if way.prefix else ' '}"
    position = counted = 0
    offset = text.find(needle)
    while offset >= 0:
        position += text.count(" ", counted, offset)
        yield position, position + len(way.words) - 1, way
        counted, offset = offset, text.find(needle, offset + len(needle) - 1)
