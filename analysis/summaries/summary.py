"""Summaries in the speakers' own words, from stored descriptions."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from analysis.summaries.description import Description
from analysis.summaries.selection import Candidate, select
from analysis.text.terms import content_terms
from analysis.timeline import Seconds, Span, overlap


class Line(NamedTuple):
    """A sentence of a summary. `…` stands where words were left out, and square brackets hold words that we added."""

    text: str
    start: Seconds
    end: Seconds


def summary(
    story: Description, sentences: int | None = 3, words: int | None = None, query: str = "", hits: Sequence[Span] = ()
) -> list[Line]:
    wanted = set(content_terms(query, story.language))
    candidates = []
    for one in story.sentences:
        terms = frozenset(content_terms(one.text, story.language))
        score = one.score + len(terms & wanted) + any(overlap(one, hit) for hit in hits)
        candidates.append(Candidate(score, len(one.text.split()), terms))
    return [Line(*story.sentences[place][:3]) for place in sorted(select(candidates, words or inf, sentences or inf))]


def plain(lines: Iterable[Line]) -> str:
    return " ".join(line.text for line in lines)


def outline(stories: Sequence[Description]) -> list[Line | None]:
    return [next(iter(summary(story, 1)), None) for story in stories]
