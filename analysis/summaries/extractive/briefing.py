"""Makes a briefing: a multi-document summary that tells one event at a time, and no fact twice."""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from analysis.events.facts import repeats
from analysis.summaries.description import Description
from analysis.summaries.extractive.summary import SummaryLine, line_of
from analysis.summaries.extractive.theme import Theme, best_places, clarity
from analysis.summaries.scoring.analysed_story import scoring_terms
from analysis.summaries.scoring.topic_signature import surprisal
from analysis.timeline import Span, overlap

# benchmarks/day.py chose these.
SENTENCES_A_STORY = 8  # its best, which are considered besides those with the query's words
EVENT_DECAY = 0.8  # a factor for an event's sentences each time that it has had one, so that other events are heard
HALF_WEIGHT_RANK = 8  # the story at this rank within its event is worth half of the first
MIN_QUERY_SHARE = 0.85  # of as much of the query as any event has, for an event to be briefed
MIN_THEME_SHARE = 0.15  # for a sentence to be on its event
MIN_FITNESS = 0.4  # the chance that an editor would print a sentence
MIN_WORTH_SHARE = 0.1  # of the best sentence's worth; a shorter briefing is better than one padded with chat


class Report(NamedTuple):
    description: Description
    answers: Sequence[Span] = ()  # where it answers the question that was asked


class BriefedEvent(NamedTuple):
    title: str
    reports: Sequence[Report]  # best first
    weight: float = 1.0


class CitedLine(NamedTuple):
    event: int  # its place among the events given
    story: int  # its place among that event's reports
    line: SummaryLine


class _Option(NamedTuple):
    worth: float
    event: int
    story: int
    places: range  # a sentence, after any that it needs
    asked: frozenset[str] = frozenset()  # the terms of the query that it or its event's theme has
    is_answer: bool = False


def briefing(events: Sequence[BriefedEvent], query: str = "", sentences: int = 8) -> list[CitedLine]:
    """Returns the lines of one event after those of another, in the order in which each was first drawn on.

    With no query, every event gets a sentence before any gets a second. With one, only events that are about it do.
    """
    offers = [list(_options(place, event, query)) for place, event in enumerate(events)]
    options = _on_the_query(offers, events, query) if query else [one for own in offers for one in own]
    options += [one for place, event in enumerate(events) for one in _answers(place, event)]
    chosen: dict[int, dict[tuple[int, int], str]] = {}  # by event, the texts of its stories' sentences

    def priority(one: _Option) -> tuple[float, ...]:
        told = len(chosen.get(one.event, ()))
        return (one.is_answer, one.worth * EVENT_DECAY**told) if query else (-told, -one.event, one.worth)

    while options and (room := sentences - sum(map(len, chosen.values()))):
        options.remove(one := max(options, key=priority))
        story = events[one.event].reports[one.story].description
        keys = [(one.story, at) for at in one.places if (one.story, at) not in chosen.get(one.event, ())]
        new = {key: story.sentences[key[1]].text for key in keys}
        said = [text for own in chosen.values() for text in own.values()]
        if 0 < len(new) <= room and not any(repeats(text, said, story.language) for text in new.values()):
            chosen.setdefault(one.event, {}).update(new)
    return [
        CitedLine(event, story, line_of(events[event].reports[story].description, at))
        for event, own in chosen.items()
        for story, at in own
    ]


def _options(place: int, event: BriefedEvent, query: str) -> Iterator[_Option]:
    """Yields the sentences that are on the event and can be printed among others.

    The more the event as a whole is about the query, the less a sentence needs the query's words.
    """
    theme = Theme([report.description for report in event.reports], event.title)
    weights = _weights(query, theme.language)
    about = _share(weights, theme.terms)
    for number, (story, _) in enumerate(event.reports):
        best = best_places(story, SENTENCES_A_STORY)
        for at in range(len(story.sentences)) if query else best:
            one = story.sentences[at]
            opening = story.sentences[at - one.needs]
            if opening.needs or not one.score or min(one.fitness, opening.fitness) < MIN_FITNESS:
                continue
            terms = set(scoring_terms(one.text, story.language))
            on_theme, on_query = theme.share(terms), _share(weights, terms)
            if on_theme >= MIN_THEME_SHARE and (on_query or at in best):
                places = range(at - one.needs, at + 1, one.needs or 1)
                quality = sqrt(one.score) * min(clarity(opening), one.fitness**2) / len(places)
                relevance = (0.2 + on_theme) * (on_query + about**2 / 2) * event.weight
                worth = quality * relevance / (1 + number / HALF_WEIGHT_RANK)
                yield _Option(worth, place, number, places, frozenset(weights.keys() & (terms | theme.terms)))


def _on_the_query(offers: Sequence[Sequence[_Option]], events: Sequence[BriefedEvent], query: str) -> list[_Option]:
    """Keeps the better sentences of the events that have about as much of the query as any."""
    shares = [
        max((_share(_weights(query, event.reports[0].description.language), one.asked) for one in own), default=0)
        for event, own in zip(events, offers, strict=True)
    ]
    wanted = [own for own, share in zip(offers, shares, strict=True) if share >= MIN_QUERY_SHARE * max(shares)]
    floor = MIN_WORTH_SHARE * max((one.worth for own in wanted for one in own), default=0)
    return [one for own in wanted for one in own if one.worth > floor]


def _answers(place: int, event: BriefedEvent) -> Iterator[_Option]:
    for number, (story, answers) in enumerate(event.reports):
        for span in answers:
            if held := [at for at, one in enumerate(story.sentences) if overlap(one, span)]:
                yield _Option(1 / (1 + place), place, number, range(held[0], held[-1] + 1), is_answer=True)


def _weights(query: str, language: str) -> dict[str, float]:
    return {term: surprisal(term) for term in scoring_terms(query, language)}


def _share(weights: dict[str, float], terms: Iterable[str]) -> float:
    """Returns how much of a query some terms hold. A query without terms is all held."""
    return sum(weights[term] for term in sorted(weights.keys() & terms)) / sum(weights.values()) if weights else 1
