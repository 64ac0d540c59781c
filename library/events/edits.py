"""People's merges, splits and titles of events.

Each action pins every story that it leaves in an event, with an edit that is anchored on the story's words and holds
the event's address and title. So it outlives re-analysis, and the deletion of any one recording.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from typing import Literal
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F, QuerySet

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
        moving = [each for each in change.members if each.event_id != event.id or each.pk in taken]
        change.pin(staying, event, _given_title(event))
        change.pin(moving, into, _given_title(into))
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
        made = Edit.objects.filter(batch=batch, kind=Edit.Kind.EVENT, undone=False)
        others = defaultdict[str, list[Edit]](list)
        for pin in addresses.live_pins().filter(recording__in=made.values("recording")).exclude(batch=batch):
            others[pin.recording_id].append(pin)
        for number, recording, start, end in made.values_list("id", "recording", "start", "end"):
            if any(other.id > number and other.start < (start + end) / 2 < other.end for other in others[recording]):
                raise BadEdit("This event has been edited again since. Undo that edit first.")
        own = Membership.objects.filter(pin__in=made).select_related("story").annotate(was=F("pin__was"))
        members = list(own)
        made.update(undone=True)
        events = {each.event_id for each in members}
        for address, story in {each.was: each.story for each in members}.items():
            addresses.revive(address, story)
        for each in members:
            each.event_id, each.pin = each.was, addresses.last_pin(each.story, others[each.story.recording_id])
        _save(members)
        addresses.reconsider(events)
        refresh(events := events | {each.event_id for each in members})
        # Stories that have come since may belong with either side.
        regroup_later(list(Event.objects.filter(id__in=events).values_list("lead_id", flat=True)))


def _given_title(event: Event) -> str:
    return event.title if event.is_retitled else ""


def _save(members: Sequence[Membership]) -> None:
    """An upsert is many times as fast as `bulk_update`."""
    Membership.objects.bulk_create(
        members, update_conflicts=True, unique_fields=["story"], update_fields=["event", "pin"]
    )


def _drafts(stories: QuerySet[Story]) -> dict[tuple[int, float, float], Edit]:
    """Returns an unsaved pin for each story, by its id and span. Anchoring reads transcripts, which is slow."""
    drafts = {}
    for recording, own in groupby(stories.select_related("recording").order_by("recording"), attrgetter("recording")):
        change = EditTransaction(recording)
        for story in own:
            pin = Edit(kind=Edit.Kind.EVENT, start=story.start, end=story.end)
            drafts[story.id, story.start, story.end] = change.anchored(pin)
    return drafts


class _Change:
    def __init__(self, events: Sequence[Event], action: Action, author: str) -> None:
        """This does the slow work, and so comes before the write lock is taken."""
        self.batch, self._action, self._author = uuid4(), action, author
        self.events = {event.id for event in events}
        self.members: list[Membership] = []
        self._drafts = _drafts(Story.objects.filter(membership__event__in=self.events))
        self._pins: dict[int, Edit] = {}

    def read_members(self) -> None:
        """Some stories may have joined, left or been cut anew while the drafts were made."""
        stories = Story.objects.filter(membership__event__in=self.events)
        spans = list(stories.values_list("id", "start", "end"))
        self._drafts |= _drafts(stories.filter(id__in=[span[0] for span in spans if span not in self._drafts]))
        self._pins = {span[0]: self._drafts[span] for span in spans}
        self.members = list(Membership.objects.filter(event__in=self.events).order_by("instant", "pk"))

    def pin(self, members: Sequence[Membership], event: Event, title: str) -> None:
        pins = [self._pins[each.pk] for each in members]
        for each, pin in zip(members, pins, strict=True):
            pin.field, pin.was, pin.value = event.id, each.event_id, title
            pin.author, pin.batch, pin.context = self._author, self.batch, {"action": self._action}
        for each, pin in zip(members, Edit.objects.bulk_create(pins), strict=True):
            each.event, each.pin = event, pin
        _save(members)
        self.events.add(event.id)


@contextmanager
def _editing(events: Sequence[Event], action: Action, author: str) -> Iterator[_Change]:
    """Takes its turn with edits of the stories' recordings first, as a publication that deletes a story does."""
    recordings = Recording.objects.filter(id__in=Story.objects.filter(membership__event__in=events).values("recording"))
    for recording in recordings:
        publish_if_outdated(recording)
    change = _Change(events, action, author)
    with transaction.atomic():
        recordings.update(revision=F("revision") + 1)
        with taking_turns():
            try:
                for event in events:
                    event.refresh_from_db()
            except Event.DoesNotExist:
                raise EditConflict from None
            change.read_members()
            yield change
            refresh(change.events)
