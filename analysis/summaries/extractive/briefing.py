"""Makes a briefing: a multi-document summary, drawn from several stories."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from analysis.documents.broadcast_clock import BroadcastClock
from analysis.summaries.description import Description
from analysis.summaries.extractive.mmr import MmrCandidate, select_mmr
from analysis.summaries.extractive.query_bias import sentence_candidates
from analysis.summaries.extractive.summary import SummaryLine, line_of
from analysis.summaries.scoring.analysed_story import scoring_terms

SENTENCES_A_STORY = 4  # that each story puts forward
SENTENCE_DECAY = 0.55  # a factor for each of them beside the one before, so that many stories are heard
HALF_WEIGHT_RANK = 8  # the result at this rank is worth half of the first
OFF_TOPIC_WEIGHT = 0.03  # a factor for a sentence without the query's words
TITLE_MATCH_WEIGHT = 0.3  # a factor for one whose story's title has them
MIN_SCORE_SHARE = 0.1  # of the best sentence's score; a shorter briefing is better than one padded with chat


class CitedLine(NamedTuple):
    story: int  # its place among the stories given
    line: SummaryLine


def briefing(
    stories: Sequence[Description],
    clocks: Sequence[BroadcastClock],
    query: str = "",
    sentences: int = 8,
    recordings: Sequence[Hashable] = (),
) -> list[CitedLine]:
    """Returns a briefing of the stories, which come best first, each with its clock and its recording.

    The sentences are in the order in which they went on air, with the undated last.
    """
    options: list[MmrCandidate] = []
    sources: list[tuple[int, int]] = []
    for rank, story in enumerate(stories):
        placed: dict[int, int] = {}
        for at, one in _story_candidates(story, query).items():
            placed[at] = len(options)
            needs = None if one.needs is None else placed[one.needs]
            options.append(one._replace(score=one.score / (1 + rank / HALF_WEIGHT_RANK), needs=needs))
            sources.append((rank, at))

    def told_at(source: tuple[int, int]) -> tuple[int, int, float]:
        rank, at = source
        recording = recordings.index(recordings[rank]) if recordings else rank
        start = stories[rank].sentences[at].start
        return clocks[rank].instant(start), recording, start

    min_score = MIN_SCORE_SHARE * max((one.score for one in options), default=0)
    options = [one if one.score >= min_score else one._replace(score=0) for one in options]
    chosen = sorted((sources[at] for at in select_mmr(options, most=sentences)), key=told_at)
    return [CitedLine(rank, line_of(stories[rank], at)) for rank, at in chosen]


def _story_candidates(story: Description, query: str) -> dict[int, MmrCandidate]:
    """Returns a story's best sentences by their places, scored so that they compare with another story's."""
    own, wanted = sentence_candidates(story, query), frozenset(scoring_terms(query, story.language))

    def share(terms: Iterable[str]) -> float:
        return len(wanted.intersection(terms)) / len(wanted) if wanted else 1

    quotable = {at: _quotability(story, at) ** 2 for at in select_mmr(own, most=3 * SENTENCES_A_STORY)}
    own = [one._replace(score=one.score * quotable.get(at, 0)) for at, one in enumerate(own)]
    found = {}
    for order, at in enumerate(select_mmr(own, most=SENTENCES_A_STORY)):
        one = own[at]
        on_topic = max(
            OFF_TOPIC_WEIGHT, TITLE_MATCH_WEIGHT * share(scoring_terms(story.title, story.language)), share(one.terms)
        )
        worth = SENTENCE_DECAY**order * on_topic * quotable[at] * story.sentences[at].score ** 0.25
        # Every story has the query's words, so they make nothing a repeat.
        found[at] = one._replace(score=worth, terms=one.terms - wanted or one.terms)
    return found


def _quotability(story: Description, place: int) -> float:
    """Returns the chance that a sentence can be printed among other stories' sentences, with any that it needs."""
    sentence = story.sentences[place]
    return sentence.fitness * (
        story.sentences[place - sentence.needs].fitness if sentence.needs else 1 - sentence.leaning
    )
