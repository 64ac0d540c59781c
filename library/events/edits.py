"""People's merges, splits and titles of events.

Each action pins every story that it leaves in an event, with an edit that is anchored on the story's words and holds
the event's address and title. So it outlives re-analysis, and the deletion of any one recording.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F

from library.edits.transactions import BadEdit, EditConflict, EditTransaction, tidy
from library.events import addresses
from library.events.upkeep import refresh, regroup_later, taking_turns
from library.models import Edit, Event, Membership, Recording, Story
from library.publish import publish_if_outdated

Action = Literal["merge", "split", "move", "retitle"]
MAX_TITLE = 300  # characters


def merge(event: Event, others: Collection[Event], author: str = "") -> UUID:
    """Brings the stories of other events into this one. Their addresses then lead here."""
    if not (others := [other for other in others if other != event]):
        raise BadEdit("Choose another event to merge with this one.")
    with _editing([event, *others], "merge", author) as change:
        title = next(filter(None, map(_given_title, (event, *others))), "")
        change.pin(change.members, event, title)
    return change.batch


def split(event: Event, stories: Collection[Story], into: Event | None = None, author: str = "") -> tuple[UUID, Event]:
    """Takes stories out of an event, and returns the action and their event, which is new unless one is given."""
    if not (taken := {story.id for story in stories}):
        raise BadEdit("Choose the stories to take out of this event.")
    if into == event:
        raise BadEdit("Those stories are in that event already.")
    with _editing([event, into] if into else [event], "move" if into else "split", author) as change:
        own = [each for each in change.members if each.event_id == event.id]
        if not taken <= {each.pk for each in own}:
            raise EditConflict
        staying = [each for each in own if each.pk not in taken]
        if not staying and not into:
            raise BadEdit("Leave at least one story in this event.")
        into = into or addresses.found(stories)
        change.pin(staying, event, _given_title(event))
        change.pin([each for each in change.members if each not in staying], into, _given_title(into))
    into.refresh_from_db()
    return change.batch, into


def retitle(event: Event, was: str, title: str, author: str = "") -> UUID:
    """`was` is the title that the author saw. An empty title gives the event one of its stories' again."""
    if len(title := tidy(title)) > MAX_TITLE:
        raise BadEdit(f"An event's title can have up to {MAX_TITLE} characters.")
    with _editing([event], "retitle", author) as change:
        # A title that merely followed the stories is no work of anybody's to protect.
        if event.is_retitled and event.title != was:
            raise EditConflict(event.title)
        change.pin(change.members, event, title)
    return change.batch


def undo(batch: UUID) -> None:
    """Puts the stories of an action back where they were, unless a later action has been built on it."""
    with taking_turns():
        pins = Edit.objects.filter(batch=batch, kind=Edit.Kind.EVENT, undone=False)
        for pin in pins:
            later = Edit.objects.filter(recording=pin.recording_id, kind=pin.kind, undone=False, id__gt=pin.id)
            if later.filter(start__lt=(pin.start + pin.end) / 2, end__gt=(pin.start + pin.end) / 2).exists():
                raise BadEdit("This event has been edited again since. Undo that edit first.")
        members = list(Membership.objects.filter(pin__in=pins).select_related("pin", "story"))
        pins.update(undone=True)
        events = {each.event_id for each in members}
        for each in members:
            assert each.pin
            each.event, each.pin = addresses.revive(each.pin.was, each.story), addresses.pin_of(each.story)
            each.save(update_fields=["event", "pin"])
        addresses.reconsider(events)
        refresh(events := events | {each.event_id for each in members})
        # Stories that have come since may belong with either side.
        regroup_later(list(Event.objects.filter(id__in=events).values_list("lead_id", flat=True)))


def _given_title(event: Event) -> str:
    return event.title if event.is_retitled else ""


class _Change:
    def __init__(self, events: Sequence[Event], action: Action, author: str) -> None:
        self.batch, self._action, self._author = uuid4(), action, author
        own = Membership.objects.filter(event__in=events).select_related("story__recording")
        self.members = list(own.order_by("instant", "pk"))
        self.events = {event.id for event in events}

    def pin(self, members: Sequence[Membership], event: Event, title: str) -> None:
        by_recording: dict[Recording, list[Membership]] = defaultdict(list)
        for each in members:
            by_recording[each.story.recording].append(each)
        for recording, own in by_recording.items():
            change = EditTransaction(recording)
            for each in own:
                span, context = {"start": each.story.start, "end": each.story.end}, {"action": self._action}
                words = {"field": event.id, "was": each.event_id, "value": title}
                each.pin = change.add_edit(Edit.Kind.EVENT, self._author, self.batch, context=context, **span, **words)
                each.event = event
                each.save(update_fields=["event", "pin"])
        self.events.add(event.id)


@contextmanager
def _editing(events: Sequence[Event], action: Action, author: str) -> Iterator[_Change]:
    """Takes its turn with edits of the stories' recordings first, as a publication that deletes a story does."""
    recordings = Recording.objects.filter(id__in=Story.objects.filter(membership__event__in=events).values("recording"))
    for recording in recordings:
        publish_if_outdated(recording)
    with transaction.atomic():
        recordings.update(revision=F("revision") + 1)
        with taking_turns():
            try:
                for event in events:
                    event.refresh_from_db()
            except Event.DoesNotExist:
                raise EditConflict from None
            yield (change := _Change(events, action, author))
            refresh(change.events)
