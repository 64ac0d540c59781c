"""Tells which sentences about an event were overtaken, so that none is given as the last word."""

from collections.abc import Sequence
from functools import cached_property

from analysis.events.facts import Fact, Told, fact_of
from analysis.events.figures import Figure
from analysis.events.telling import Place, Step, Telling
from analysis.summaries.description import Description


class Updates:
    """These are the changes in an event's timeline. They are looked for only when they are first needed."""

    def __init__(self, stories: Sequence[Description], instants: Sequence[int] = ()) -> None:
        """With no `instants`, the stories are in order of broadcast."""
        self._order = sorted(range(len(stories)), key=lambda at: instants[at] if instants else at)
        self._stories = [stories[at] for at in self._order]

    def of(self, story: int, sentence: int) -> list[Place]:
        """Returns the later sentences that have the last word on this one's figures, or that doubt it."""
        place = Place(self._order.index(story), sentence)
        fact = self._fact(place)
        found = [self._last_words.get(figure) for figure in fact.figures]
        found += [doubt for claim, doubt in self._doubts if not fact.doubts and Told([fact]).has(claim)]
        later = (each for each in dict.fromkeys(found) if each and each.story > place.story)
        return [Place(self._order[each.story], each.sentence) for each in later]

    def _fact(self, place: Place) -> Fact:
        story = self._stories[place.story]
        return fact_of(story.sentences[place.sentence].text, story.language)

    @cached_property
    def _steps(self) -> list[Step]:
        return Telling(self._stories, [""] * len(self._stories)).steps() if self._stories[1:] else []

    @cached_property
    def _doubts(self) -> list[tuple[Fact, Place]]:
        return [(self._fact(was), place) for place, change, was in self._steps if was and change == "doubt"]

    @cached_property
    def _last_words(self) -> dict[Figure, Place]:
        """This has, for each figure that was changed, the last sentence that changed that count."""
        changed: set[Figure] = set()
        latest: dict[str, tuple[Figure, Place]] = {}
        for place, change, was in self._steps:
            if was and change == "figure":
                changed.update(self._fact(was).figures)
                latest |= {figure.measure: (figure, place) for figure in self._fact(place).figures}
        last = {figure: latest.get(figure.measure, (figure, None)) for figure in changed}
        return {figure: place for figure, (newest, place) in last.items() if place and newest != figure}
