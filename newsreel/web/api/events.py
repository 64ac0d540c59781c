"""Events: listing and reading them, and merging, splitting and retitling them."""

from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from library.edits.transactions import EditConflict
from library.events import edits
from library.models import Event
from library.wording import counted
from newsreel.web.lookups import find_event, find_ref
from newsreel.web.parameters import Paged, Text, author_of

PAGE_SIZE = 100
router = Router(tags=["Events"])


class Listing(Paged):
    min_stories: int = Field(1, ge=1, le=1_000_000)


class ListedEvent(BaseModel):
    id: str
    title: str
    title_origin: str = Field(description="That of the story that it is from, or `edited`")
    summary: str
    lead: str = Field(description="The ref of the story whose title and summary these are")
    size: int = Field(description="Stories")


class EventsPage(BaseModel):
    total: int
    page: int
    pages: int
    events: list[ListedEvent]


class Merge(BaseModel):
    events: Annotated[list[Text], Field(min_length=1, max_length=100, description="The ids of those to bring in")]


class Split(BaseModel):
    stories: Annotated[list[Text], Field(min_length=1, max_length=1000, description="The refs of those to take out")]
    into: Text = Field("", description="The id of the event that they go to. Without one, they form a new event")


class Retitling(BaseModel):
    was: Text
    value: Text = Field(description="An empty one gives the event the title of one of its stories again")


class Edited(BaseModel):
    batch: UUID = Field(description="Give it to /edits/{batch}/undo")
    event: str = Field(description="The id of the event that the stories are now in")
    message: str


def _listed(event: Event) -> dict[str, Any]:
    own = {name: getattr(event, name) for name in ListedEvent.model_fields}
    return own | {"lead": event.lead.ref if event.lead else ""}


def _as_seen(address: str) -> Event:
    """An edit must not fall on an event that its author has not seen, such as one that took this in meanwhile."""
    if (event := find_event(address)).id != address.strip().lower():
        raise EditConflict
    return event


@router.get("/events", response=EventsPage)
def list_events(request: HttpRequest, wanted: Query[Listing]) -> dict[str, Any]:
    """Those that were last reported come first. /digest ranks the events of a day."""
    events = Event.objects.filter(size__gte=wanted.min_stories).select_related("lead").order_by("-latest", "-id")
    page = wanted.of(events, PAGE_SIZE)
    counts = {"total": page.paginator.count, "page": page.number, "pages": page.paginator.num_pages}
    return counts | {"events": list(map(_listed, page))}


@router.post("/events/{event_id}/merge", response=Edited)
def merge_events(request: HttpRequest, event_id: str, change: Merge) -> Edited:
    """The ids of the other events then lead to this one."""
    event, others = _as_seen(event_id), set(map(_as_seen, change.events))
    batch = edits.merge(event, sorted(others, key=lambda other: other.id), author_of(request))
    return Edited(batch=batch, event=event.id, message=f"Merged {counted(len(others | {event}), 'event')}.")


@router.post("/events/{event_id}/split", response=Edited)
def split_event(request: HttpRequest, event_id: str, change: Split) -> Edited:
    stories, into = set(map(find_ref, change.stories)), _as_seen(change.into) if change.into.strip() else None
    batch, event = edits.split(_as_seen(event_id), stories, into, author_of(request))
    message = f"Moved {counted(len(stories), 'story', 'stories')} to {'that' if into else 'a new'} event."
    return Edited(batch=batch, event=event.id, message=message)


@router.post("/events/{event_id}/title", response=Edited)
def retitle_event(request: HttpRequest, event_id: str, change: Retitling) -> Edited:
    event = _as_seen(event_id)
    batch = edits.retitle(event, change.was, change.value, author_of(request))
    return Edited(batch=batch, event=event.id, message="Retitled the event.")
