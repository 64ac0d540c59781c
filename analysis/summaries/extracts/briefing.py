"""One account drawn from several stories."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from analysis.summaries.description import Description
from analysis.summaries.extracts.relevance import candidates
from analysis.summaries.extracts.selection import Candidate, select
from analysis.summaries.extracts.summary import Line, line_of
from analysis.summaries.scoring.reading import terms_of

A_STORY = 4  # sentences that each story puts forward
FURTHER = 0.55  # what each of them is worth beside the one before, so that many stories are heard
HALF_RANK = 8  # the result at this rank is worth half of the first
OFF_TOPIC = 0.3


class Cited(NamedTuple):
    story: int  # its place among the stories given
    line: Line


def briefing(
    stories: Sequence[Description],
    dates: Sequence[str],
    query: str = "",
    sentences: int = 8,
    recordings: Sequence[Hashable] = (),
) -> list[Cited]:
    """The stories come best first, each with its ISO date and the recording that it is from.

    The briefing is in date order, with the undated last, and a recording's sentences are in the order they were said.
    """
    options: list[Candidate] = []
    sources: list[tuple[int, int]] = []
    for rank, story in enumerate(stories):
        own, wanted = candidates(story, query), set(terms_of(query, story.language))
        placed: dict[int, int] = {}
        for order, at in enumerate(select(own, most=A_STORY)):
            one = own[at]
            worth = FURTHER**order / (1 + rank / HALF_RANK) * (OFF_TOPIC if wanted and not wanted & one.terms else 1)
            placed[at] = len(options)
            # Every story has the query's words, so they make nothing a repeat.
            terms = one.terms - wanted or one.terms
            options.append(Candidate(worth, one.cost, terms, None if one.needs is None else placed[one.needs]))
            sources.append((rank, at))

    def told_at(source: tuple[int, int]) -> tuple[str, int, float]:
        rank, at = source
        recording = recordings.index(recordings[rank]) if recordings else rank
        return dates[rank] or "~", recording, stories[rank].sentences[at].start

    chosen = sorted((sources[at] for at in select(options, most=sentences)), key=told_at)
    return [Cited(rank, line_of(stories[rank], at)) for rank, at in chosen]
