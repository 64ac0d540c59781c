"""One account drawn from several stories."""

from collections.abc import Sequence
from typing import NamedTuple

from analysis.summaries.description import Description
from analysis.summaries.selection import Candidate, select
from analysis.summaries.summary import Line, summary
from analysis.text.terms import content_terms


class Cited(NamedTuple):
    story: int  # its place among the stories given
    line: Line


def briefing(stories: Sequence[Description], dates: Sequence[str], query: str = "", sentences: int = 8) -> list[Cited]:
    found = [Cited(rank, line) for rank, story in enumerate(stories) for line in summary(story, 2, query=query)]
    candidates = [Candidate(1 / (1 + rank), 1, frozenset(content_terms(line.text))) for rank, line in found]
    chosen = [found[place] for place in select(candidates, most=sentences)]
    return sorted(chosen, key=lambda cited: (dates[cited.story] or "~", cited.story, cited.line.start))
