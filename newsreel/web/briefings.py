"""Briefs on the results of a search, one event at a time."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from math import sqrt
from typing import NamedTuple

from analysis.pretrained.store import ModelUnavailable
from analysis.summaries.extractive.briefing import BriefedEvent, Report, briefing
from analysis.summaries.extractive.summary import SummaryLine
from analysis.timeline import Span
from library.events.addresses import events_of
from library.models import Event, Membership, Story
from library.results import descriptions, prefetch_descriptions
from newsreel.coverage import airings, ranked_events
from newsreel.digest import tellers
from newsreel.web.parameters import SearchParameters
from newsreel.web.summaries import top_results
from search import service

BRIEFED = 24  # top results


class BriefedLine(NamedTuple):
    event: Event | None  # an advert has none, nor has a story that is waiting for one
    story: Story
    line: SummaryLine


class _Group(NamedTuple):
    event: Event | None
    stories: list[Story]
    weight: float


def results_briefing(search: SearchParameters, sentences: int) -> list[BriefedLine]:
    """Briefs on the events of the best results, whatever the page's order, or with no query on the leading events."""
    results, words = top_results(search, BRIEFED, sort="relevance", group=None)
    answers, stories = _answers(search) if results else {}, [result.story for result in results]
    leading = [] if words else _leading_events(search, sentences)
    groups = leading or _by_event(list(dict.fromkeys([*answers, *stories])))
    if answers:  # they show what the question is about, which its words only hint at
        groups = [each for each in groups if not answers.keys().isdisjoint(each.stories)]
    briefed = [
        BriefedEvent(
            (event or own[0]).title,
            [
                Report(each, answers.get(story, ()), story.recording.clock.instant(story.start))
                for story, each in zip(own, descriptions(own), strict=True)
            ],
            weight,
        )
        for event, own, weight in groups
    ]
    return [
        BriefedLine(groups[place].event, groups[place].stories[story], line)
        for place, story, line in briefing(briefed, words, sentences)
    ]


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
    return [_Group(*pair, 1.0) for pair in tellers(events)]
