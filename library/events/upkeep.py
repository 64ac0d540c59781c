"""What every change to events shares: it takes its turn, and leaves their titles, sizes and addresses right."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Count, Max, Q, QuerySet

from analysis.documents.broadcast_clock import UNDATED_INSTANT
from library.events.addresses import retire
from library.models import Event, Membership, Story, Ungrouped
from library.signals import events_changed

_LOCK = 0x6576656E7473  # any number that no other advisory lock of this database has
LEADS_CONSIDERED = 12  # of an event's most central stories
# What a title's origin is worth beside a story's centrality. People's words are safest, and a label says nothing.
_TITLE_WORTH = {"edited": 0.5, "given": 0.3, "banner": 0.1, "generated": 0.1, "lead": 0.0, "label": -1.0}


@contextmanager
def taking_turns() -> Iterator[None]:
    """Opens a transaction in which nobody else changes any event. On SQLite every transaction is such."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        yield


def note_changes(story_ids: Collection[int]) -> None:
    """Has the events follow these stories once this transaction is over. Should the process die, another does it."""
    if story_ids:
        Ungrouped.objects.bulk_create(Ungrouped(story_id=story_id) for story_id in story_ids)
        transaction.on_commit(lambda: _catch_up(story_ids), robust=True)


def _catch_up(story_ids: Collection[int]) -> None:
    from library.events.grouping import catch_up  # brings the model, which most commands never need

    catch_up(story_ids)


def withdraw(stories: QuerySet[Story]) -> None:
    """Takes stories out of their events. Call this in the transaction that deletes them, so no title outlives them."""
    with taking_turns():
        members = Membership.objects.filter(story__in=stories)
        if events := set(members.values_list("event_id", flat=True)):
            members.delete()
            refresh(events)
            # What is left may have hung together by those stories alone.
            leads = Event.objects.filter(id__in=events, size__gt=1).values_list("lead_id", flat=True)
            regroup_later(list(leads))


def regroup_later(story_ids: Collection[int]) -> None:
    """Has these stories placed afresh, although they have not changed."""
    Membership.objects.filter(story__in=story_ids).update(profile="")
    note_changes(story_ids)


def refresh(event_ids: Iterable[str]) -> None:
    """Describes these events as their stories now are, and retires those that have none."""
    events = list(Event.objects.filter(id__in=list(event_ids)))
    for event in events:
        dated = Q(instant__lt=UNDATED_INSTANT)
        totals = event.members.aggregate(size=Count("*"), latest=Max("instant", filter=dated), pin=Max("pin"))
        if not totals["size"]:
            retire(event)
            continue
        central = event.members.select_related("story").order_by("-centrality", "-pk")[:LEADS_CONSIDERED]
        lead = max(central, key=_claim_to_lead).story
        pins = event.members.filter(pin=totals["pin"]).values_list("pin__value", flat=True)
        given = pins[0] if totals["pin"] else ""
        event.size, event.latest, event.lead, event.summary = totals["size"], totals["latest"] or 0, lead, lead.summary
        event.title, event.title_origin = (given, "edited") if given else (lead.title, lead.title_origin)
        event.is_retitled = bool(given)
        event.save()
    events_changed.send(Event, event_ids=[event.id for event in events if event.id])


def _claim_to_lead(member: Membership) -> tuple[bool, float, int, str]:
    story = member.story
    worth = member.centrality + _TITLE_WORTH.get(story.title_origin, 0.0)
    return bool(story.title and story.summary), round(worth, 3), -member.instant, story.ref
