"""Resolves a surname from the event that its story belongs to, and again whenever that event changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from analysis.text.entities.spellings import chance_of_same, surname_of
from library.models import Membership, Mention, Outbox, Story

LATEST_STORIES = 300  # of an event, which may run for years


def events_of(story_ids: Collection[int]) -> dict[int, str]:
    return dict(Membership.objects.filter(story__in=story_ids).values_list("story", "event"))


def resolve(mentions: Sequence[Mention]) -> None:
    """Gives each surname among these unsaved mentions the name that its event supports."""
    lone = [each for each in mentions if each.surname]
    events, by_event = events_of({each.story_id for each in lone}), defaultdict(list)
    for each in (each for each in lone if each.story_id in events):
        by_event[events[each.story_id]].append(each)
    for event, own in by_event.items():
        bearers = _bearers(_latest_stories(event))
        for each in own:
            each.text, each.basis = _resolved(each, bearers)


def follow_events(event_ids: Iterable[str], **_: object) -> None:
    """Publishes again the names of those stories whose surnames now resolve otherwise."""
    from library.names import mentions  # which is built on this module

    for event in event_ids:
        stories = _latest_stories(event)
        if lone := list(Mention.objects.filter(story__in=stories).exclude(surname="")):
            bearers = _bearers(stories)
            if stale := {each.story_id for each in lone if (each.text, each.basis) != _resolved(each, bearers)}:
                mentions.rewrite(list(Story.objects.filter(id__in=stale).select_related("recording")))
                Outbox.objects.bulk_create(Outbox(story_id=story) for story in stale)


def _latest_stories(event_id: str) -> list[int]:
    members = Membership.objects.filter(event=event_id).order_by("-instant", "-pk")
    return list(members.values_list("story", flat=True)[:LATEST_STORIES])


def _bearers(story_ids: Collection[int]) -> dict[str, dict[int, str]]:
    """Returns, by surname and then by identity, how these stories spell the people whom they name in full."""
    named = Mention.objects.filter(story__in=story_ids, surname="", spelling__identity__removed=False)
    bearers: dict[str, dict[int, str]] = defaultdict(dict)
    for kind, surname, identity, text in sorted(
        named.values_list("kind", "spelling__surname", "spelling__identity", "text")
    ):
        if kind == "person":
            bearers[surname].setdefault(identity, text)
    return bearers


def _resolved(mention: Mention, bearers: dict[str, dict[int, str]]) -> tuple[str, str]:
    """Returns the name to list, and its basis. Where the programme and the event disagree, the surname stays open."""
    names = list(bearers.get(surname_of(mention.surname), {}).values())
    if not mention.guess:
        return (names[0], "event") if len(names) == 1 else (mention.surname, "")
    agree = len(names) < 2 and all(chance_of_same(mention.guess, name, "person", 1) > 0.5 for name in names)
    return (mention.guess, "programme") if agree else (mention.surname, "")
