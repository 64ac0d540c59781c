"""Plays a story, or several, in a chosen time."""

from collections.abc import Sequence

from analysis.summaries.description import Description
from analysis.summaries.selection import Candidate, select
from analysis.timeline import Seconds, Span


def skim(story: Description, seconds: Seconds, query: str = "", hits: Sequence[Span] = ()) -> list[Span]:
    candidates = [Candidate(one.score, one.end - one.start, frozenset()) for one in story.phrases]
    return [Span(*story.phrases[place][:2]) for place in sorted(select(candidates, seconds * 1.1))]


def skim_all(
    stories: Sequence[Description], seconds: Seconds, query: str = "", hits: Sequence[Sequence[Span]] = ()
) -> list[list[Span]]:
    return [skim(story, seconds / len(stories), query) for story in stories]
