"""Summaries, briefings and skims of stories, search results and days, from their stored descriptions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from math import sqrt
from typing import NamedTuple

from analysis.pretrained.store import ModelUnavailable
from analysis.summaries.description import Description
from analysis.summaries.extractive.briefing import BriefedEvent, Report, briefing
from analysis.summaries.extractive.skim import skim, skim_all
from analysis.summaries.extractive.skim_events import Telling, lines_of, skim_events
from analysis.summaries.extractive.skim_phrases import PAD_AFTER_SECONDS
from analysis.summaries.extractive.skim_usage import with_usage
from analysis.summaries.extractive.summary import SummaryLine, summary, summary_text
from analysis.timeline import Seconds, Span
from library.cutting import cut_in_pauses
from library.events.addresses import events_of
from library.models import Event, Membership, Recording, Story
from library.results import descriptions, prefetch_descriptions
from library.usage import usage_of
from newsreel.airtimes import clock_of
from newsreel.coverage import Coverage, airings, ranked_events
from newsreel.days import Days
from newsreel.digest import events_on
from newsreel.web.parameters import SearchParameters, SkimLength
from newsreel.web.parts.cards import listed_stories
from search import service
from search.results import Hit, QueryHits, SearchResult

BRIEFED = 24  # top results
TELLERS = 8  # of an event's stories, from which its sentence or its piece is chosen
MAX_SKIMMED_EVENTS = 200
_EVENTS_A_QUERY = 8
SKIMMED = 8  # top results
MAX_RESULTS_SKIM = 600  # seconds
PLAYABLE_MEDIA = (Recording.Kind.VIDEO.value, Recording.Kind.AUDIO.value)


class Piece(NamedTuple):
    story: Story
    span: Span


class BriefedLine(NamedTuple):
    event: Event | None  # an advert has none, nor has a story that is waiting for one
    story: Story
    line: SummaryLine


class EventPiece(NamedTuple):
    event: Event
    story: Story
    span: Span
    text: str


class DaySkim(NamedTuple):
    pieces: list[EventPiece]
    plays: bool  # or else it is read
    events: int  # of those days
    playable: int  # of those events

    @property
    def seconds(self) -> Seconds:
        return sum(each.span.end - each.span.start for each in self.pieces)


class _Group(NamedTuple):
    event: Event | None
    stories: list[Story]
    weight: float


def _spans(hits: Sequence[Hit]) -> list[Span]:
    return [Span(hit.start, hit.end) for hit in hits]


def _in_pauses(pieces: list[Piece]) -> list[Piece]:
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
    return _in_pauses([Piece(story, span) for span in spans])


def _top(search: SearchParameters, count: int, **changes: object) -> tuple[list[SearchResult[Story]], str]:
    """Returns the first results, and the query's plain words."""
    first = search.model_copy(update={"page": 1, "limit": count, **changes})
    results = service.search(first.request(suggestions=False))
    return results.results, " ".join(results.terms)


def results_briefing(search: SearchParameters, sentences: int) -> list[BriefedLine]:
    """Briefs on the events of the best results, whatever the page's order, or with no query on the leading events."""
    results, words = _top(search, BRIEFED, sort="relevance", group=None)
    answers, stories = _answers(search) if results else {}, [result.story for result in results]
    leading = [] if words else _leading_events(search, sentences)
    groups = leading or _by_event(list(dict.fromkeys([*answers, *stories])))
    if answers:  # they show what the question is about, which its words only hint at
        groups = [each for each in groups if not answers.keys().isdisjoint(each.stories)]
    briefed = [
        BriefedEvent(
            (event or own[0]).title,
            [Report(each, answers.get(story, ())) for story, each in zip(own, descriptions(own), strict=True)],
            weight,
        )
        for event, own, weight in groups
    ]
    lines = []
    for place, cited in groupby(briefing(briefed, words, sentences), lambda each: each.event):
        event, own, _ = groups[place]
        lines += sorted((BriefedLine(event, own[each.story], each.line) for each in cited), key=_told_at)
    return lines


def _answers(search: SearchParameters) -> dict[Story, list[Span]]:
    """Returns where a question is answered. A briefing can do without that, should the reader's model be missing."""
    found: dict[Story, list[Span]] = defaultdict(list)
    with suppress(ModelUnavailable):
        for answer in service.ask(search.q, search.filters()).answers if service.is_question(search.q) else ():
            if not answer.unlikely:
                found[answer.airing.story].append(answer.airing.span)
    return found


def _by_event(stories: Sequence[Story]) -> list[_Group]:
    """Takes stories best first. One that has no event stands for one."""
    prefetch_descriptions(stories)
    events = events_of(story.id for story in stories)
    ranks: dict[Event | Story, list[int]] = defaultdict(list)
    for rank, story in enumerate(stories):
        ranks[events.get(story.id, story)].append(rank)
    return [
        _Group(events.get(stories[own[0]].id), [stories[at] for at in own], sqrt(sum(1 / (1 + at) for at in own)))
        for own in ranks.values()
    ]


def _leading_events(search: SearchParameters, count: int) -> list[_Group]:
    keys = service.matching_keys(search.model_copy(update={"sort": "newest"}).request(suggestions=False))
    events = ranked_events(airings(Membership.objects.filter(story__in=keys)))[: 2 * count]
    return [_Group(*pair, 1.0) for pair in _tellers(events)]


def _tellers(events: Sequence[Coverage]) -> Iterator[tuple[Event, list[Story]]]:
    """Yields each event with its most typical stories, and reads them only when they are asked for."""
    for first in range(0, len(events), _EVENTS_A_QUERY):
        some = events[first : first + _EVENTS_A_QUERY]
        rows = Event.objects.in_bulk([each.first.event_id for each in some])
        typical = [each.typical(TELLERS, rows[each.first.event_id]) for each in some if each.first.event_id in rows]
        stories = listed_stories().in_bulk([airing.story_id for own in typical for airing in own])
        prefetch_descriptions(list(stories.values()))
        for own in typical:
            found = [stories[each.story_id] for each in own if each.story_id in stories]
            if found:
                yield rows[own[0].event_id], found


def _told_at(briefed: BriefedLine) -> tuple[int, str, Seconds]:
    story, start = briefed.story, briefed.line.start
    return clock_of(story.recording).instant(start), story.recording_id, start


def day_skim(days: Days, seconds: Seconds, read: bool = False) -> DaySkim:
    """Plays what has sound or pictures. If nothing has, or it is to be read, it draws on captions and texts too."""
    events = events_on(days)
    playable = [Coverage(own) for each in events if (own := [one for one in each.airings if one.has_media])]
    plays = bool(playable) and not read
    told: list[tuple[Event, list[Story], list[Description]]] = []

    def tellings() -> Iterator[tuple[str, list[Telling]]]:
        for event, stories in _tellers((playable if plays else events)[:MAX_SKIMMED_EVENTS]):
            told.append((event, stories, described := descriptions(stories)))
            yield event.title, list(map(Telling, described, usage_of(stories)))

    pieces = []
    for piece in skim_events(tellings(), seconds):
        event, stories, described = told[piece.event]
        text = summary_text(lines_of(described[piece.story], piece.sentences))
        pieces.append(EventPiece(event, stories[piece.story], piece.span, text))
    if plays:
        cuts = _in_pauses([Piece(each.story, each.span) for each in pieces])
        pieces = [piece._replace(span=cut.span) for piece, cut in zip(pieces, cuts, strict=True)]
    return DaySkim(pieces, plays, len(events), len(playable))


def playable_media(search: SearchParameters) -> list[str]:
    """Returns the media that can be played and that the filters allow."""
    chosen = {medium.casefold() for medium in search.medium}
    return [medium for medium in PLAYABLE_MEDIA if medium in chosen or not chosen]


def results_skim(search: SearchParameters, length: SkimLength) -> list[Piece]:
    """Skims the first results that can be played."""
    media = playable_media(search)
    results, words = _top(search, SKIMMED, medium=media, group=None) if media else ([], "")
    if not results:
        return []
    stories = [result.story for result in results]
    seconds = min(MAX_RESULTS_SKIM, length.seconds(sum(story.end - story.start for story in stories)))
    hits = [_spans(result.hits) for result in results]
    chosen = skim_all(_as_used(stories), seconds, words, hits)
    pieces = _in_pauses([Piece(story, span) for story, spans in zip(stories, chosen, strict=True) for span in spans])
    if search.sort == "oldest":
        return pieces
    # Programmes come in the order of the results, and each one's stories play as they were broadcast.
    recordings = [story.recording_id for story in stories]
    return sorted(pieces, key=lambda piece: (recordings.index(piece.story.recording_id), piece.span.start))
