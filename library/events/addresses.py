"""Gives events addresses that keep working when they are merged, split or formed anew."""

from collections.abc import Collection, Iterable
from itertools import count

from django.db.models import QuerySet

from analysis.timeline import overlap
from library.hashing import content_hash
from library.models import Edit, Event, FormerAddress, Membership, Story
from library.models.events import ADDRESS_LENGTH
from library.refs import story_at


def event_by_id(address: str) -> Event | None:
    """Returns the event to which an address now leads. If its `id` differs, the address is a former one."""
    address = address.strip().lower()
    if event := Event.objects.filter(id=address).first():
        return event
    former = FormerAddress.objects.filter(id=address).select_related("event", "recording").first()
    return (former.event or _event_at(former)) if former else None


def event_of(story: Story) -> Event | None:
    return Event.objects.filter(members__story=story).first()


def events_of(story_ids: Iterable[int]) -> dict[int, Event]:
    """Returns events by their stories' ids. Filler has none."""
    members = Membership.objects.filter(story__in=list(story_ids)).select_related("event")
    return {member.story_id: member.event for member in members}


def event_ids_of(story_ids: Collection[int]) -> dict[int, str]:
    return dict(Membership.objects.filter(story__in=story_ids).values_list("story", "event"))


def found(stories: Collection[Story]) -> Event:
    """Makes an event for these stories, at the address that one of them had before if that is free."""
    for former in FormerAddress.objects.filter(recording__in={story.recording_id for story in stories}).order_by("id"):
        for story in stories:
            if story.recording_id == former.recording_id and story.start <= former.at < story.end:
                return revive(former.id, story)
    first = min(stories, key=lambda story: (story.recording_id, story.start))
    addresses = (content_hash(first.recording_id, first.start, attempt)[:ADDRESS_LENGTH] for attempt in count())
    return Event.objects.create(id=next(address for address in addresses if not _is_taken(address)), lead=first)


def _is_taken(address: str) -> bool:
    return Event.objects.filter(id=address).exists() or FormerAddress.objects.filter(id=address).exists()


def revive(address: str, lead: Story) -> Event:
    """Returns the event at exactly this address, and makes one for the story if there is none."""
    FormerAddress.objects.filter(id=address).delete()
    return Event.objects.get_or_create(id=address, defaults={"lead": lead})[0]


def reconsider(event_ids: Collection[str]) -> None:
    """Has the addresses that lead to these events follow their own moments, now that a merge has been undone."""
    for former in FormerAddress.objects.filter(event__in=event_ids).select_related("recording"):
        if event := _event_at(former):
            FormerAddress.objects.filter(id=former.id).update(event=event)


def _event_at(former: FormerAddress) -> Event | None:
    story = former.recording and story_at(former.recording, former.at)
    return event_of(story) if story else None


def retire(event: Event) -> None:
    """Deletes an event that has no stories left. Its addresses follow its lead story, or else that story's moment."""
    lead = event.lead
    heir = event_of(lead) if lead else None
    moment = {"recording_id": lead.recording_id, "at": (lead.start + lead.end) / 2} if lead else {}
    event.former_addresses.update(event=heir, **({} if heir else moment))
    if lead:
        FormerAddress.objects.create(id=event.id, event=heir, **moment)
    event.delete()


def pin_of(story: Story) -> Edit | None:
    return last_pin(story, live_pins().filter(recording=story.recording_id, start__lt=story.end, end__gt=story.start))


def live_pins() -> QuerySet[Edit]:
    """Returns the edits that hold stories in events, the last first."""
    pins = Edit.objects.filter(kind=Edit.Kind.EVENT, undone=False, orphaned=False)
    return pins.defer("anchors", "context").order_by("-id")


def last_pin(story: Story, pins: Iterable[Edit]) -> Edit | None:
    """Returns the edit that last placed this story. One of the two must be mostly the other, since cuts may move."""
    length = story.end - story.start
    return next((pin for pin in pins if 2 * overlap(pin, story) > min(length, pin.end - pin.start)), None)
