"""A story on its way through the ranking, and the places where it has the query's terms as they are spelt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from search.entries import Entry, Layers
from search.plan import QueryTerm, Spelling
from search.records import WRITTEN, Aside

UNSURE_WORD = 0.8  # the strength of a word in which the recogniser had no confidence at all
ALTERNATIVE = 0.6  # the strength of another reading of the speech


class Spot(NamedTuple):
    """Positions in the transcript at which one of the query's terms was found."""

    first: int
    last: int
    term: int
    strength: float  # from 0 to 1
    how: Literal["word", "synonym", "sound"]


@dataclass(eq=False)
class Candidate:
    key: int
    features: dict[str, float] = field(default_factory=dict)
    entry: Entry = None  # type: ignore[assignment]  # read only for those that get past retrieval
    closest: int = 0  # the paragraph whose meaning is nearest the query's
    spots: list[Spot] = field(default_factory=list)
    asides: list[tuple[int, Aside]] = field(default_factory=list)  # each with the term that it has
    focus: Spot | None = None  # the first spot of its best stretch
    score: float = 0.0
    relevance: float | None = None  # the reranker's log odds
    bonus: float = 0.0  # what those add to its score
    convincing: bool = False

    def spelt(self) -> set[int]:
        """The terms that it has as they are spelt."""
        said = {spot.term for spot in self.spots if spot.how != "sound"}
        return said | {term for term, aside in self.asides if aside.kind != "alternative"}

    def found(self) -> set[int]:
        return {spot.term for spot in self.spots} | {term for term, _ in self.asides}


def find_words(candidate: Candidate, terms: Sequence[QueryTerm]) -> None:
    entry = candidate.entry
    confidence = entry.places["confidence"]
    for number, term in enumerate(terms):
        for first, last, way in occurrences(entry.said, term) if not term.field else ():
            strength = UNSURE_WORD + (1 - UNSURE_WORD) * int(confidence[first]) / WRITTEN
            candidate.spots.append(Spot(first, last, number, strength, "synonym" if way.synonym else "word"))
        for aside in dict.fromkeys(entry.aside_at(first) for first, _, _ in occurrences(entry.beside, term)):
            anywhere = aside.kind != "lead" and (term.wanted or aside.kind != "alternative")
            if term.field == aside.field if term.field else anywhere:
                candidate.asides.append((number, aside))


def occurrences(layers: Layers, term: QueryTerm) -> list[tuple[int, int, Spelling]]:
    """The first and last position of each match. Where spellings overlap, the earlier and then the longer counts."""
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
