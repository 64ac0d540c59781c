"""Summaries and skims of stories and of search results, from their stored descriptions."""

from collections.abc import Sequence
from typing import NamedTuple

from analysis.summaries.description import Description
from analysis.summaries.extractive.skim import skim, skim_all
from analysis.summaries.extractive.skim_phrases import PAD_AFTER_SECONDS
from analysis.summaries.extractive.skim_usage import with_usage
from analysis.summaries.extractive.summary import SummaryLine, summary
from analysis.timeline import Span
from library.cutting import cut_in_pauses
from library.models import Recording, Story
from library.results import descriptions
from library.usage import usage_of
from newsreel.web.parameters import SearchParameters, SkimLength
from search import service
from search.results import Hit, QueryHits, SearchResult

SKIMMED = 8  # top results
MAX_RESULTS_SKIM = 600  # seconds
PLAYABLE_MEDIA = (Recording.Kind.VIDEO.value, Recording.Kind.AUDIO.value)


class Piece(NamedTuple):
    story: Story
    span: Span


def _spans(hits: Sequence[Hit]) -> list[Span]:
    return [Span(hit.start, hit.end) for hit in hits]


def in_pauses(pieces: list[Piece]) -> list[Piece]:
    cuts = cut_in_pauses([(story.recording, span) for story, span in pieces], PAD_AFTER_SECONDS)
    return [Piece(piece.story, cut) for piece, cut in zip(pieces, cuts, strict=True)]


def _as_used(stories: Sequence[Story]) -> list[Description]:
    return list(map(with_usage, descriptions(stories), usage_of(stories)))


def located(query: str, story: Story) -> QueryHits:
    return service.hits_in_story(query, story) if query.strip() else QueryHits([], [])


def story_summary(story: Story, sentences: int | None, found: QueryHits) -> list[SummaryLine]:
    return summary(descriptions([story])[0], sentences, query=" ".join(found.terms), hits=_spans(found.hits))


def story_skim(story: Story, length: SkimLength, query: str) -> list[Piece]:
    found = located(query, story)
    (description,), seconds = _as_used([story]), length.seconds(story.end - story.start)
    spans = skim(description, seconds, " ".join(found.terms), _spans(found.hits))
    return in_pauses([Piece(story, span) for span in spans])


def top_results(search: SearchParameters, count: int, **changes: object) -> tuple[list[SearchResult[Story]], str]:
    """Returns the first results, and the query's plain words."""
    first = search.model_copy(update={"page": 1, "limit": count, **changes})
    results = service.search(first.request(suggestions=False))
    return results.results, " ".join(results.terms)


def playable_media(search: SearchParameters) -> list[str]:
    """Returns the media that can be played and that the filters allow."""
    chosen = {medium.casefold() for medium in search.medium}
    return [medium for medium in PLAYABLE_MEDIA if medium in chosen or not chosen]


def results_skim(search: SearchParameters, length: SkimLength) -> list[Piece]:
    """Skims the first results that can be played."""
    media = playable_media(search)
    results, words = top_results(search, SKIMMED, medium=media, group=None) if media else ([], "")
    if not results:
        return []
    stories = [result.story for result in results]
    seconds = min(MAX_RESULTS_SKIM, length.seconds(sum(story.end - story.start for story in stories)))
    hits = [_spans(result.hits) for result in results]
    chosen = skim_all(_as_used(stories), seconds, words, hits)
    pieces = in_pauses([Piece(story, span) for story, spans in zip(stories, chosen, strict=True) for span in spans])
    if search.sort == "oldest":
        return pieces
    # Programmes come in the order of the results, and each one's stories play as they were broadcast.
    recordings = [story.recording_id for story in stories]
    return sorted(pieces, key=lambda piece: (recordings.index(piece.story.recording_id), piece.span.start))
