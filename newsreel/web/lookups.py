"""Finds what an address names, or says that the archive has no such thing."""

from typing import TypeVar

from django.db.models import Model

from library.events.addresses import event_by_id
from library.models import Event, Identity, Recording, Story
from library.names import lookup
from library.names.editing import MAX_NAME_CHARACTERS
from library.refs import recording_by_id, story_at, story_by_ref
from newsreel.web.errors import NotFound

Row = TypeVar("Row", bound=Model)


def find_recording(recording_id: str) -> Recording:
    if recording_id.isalnum() and (recording := recording_by_id(recording_id)):
        return recording
    raise NotFound("The archive has no such recording. It may have been deleted.")


def find_story(recording_id: str, at: float) -> Story:
    if story := story_at(find_recording(recording_id), at):
        return story
    raise NotFound("This recording has no stories yet.")


def find_ref(ref: str) -> Story:
    if "\0" not in ref and (story := story_by_ref(ref)):
        return story
    raise NotFound("The archive has no story with that ref.")


def find_row(model: type[Row], row_id: int) -> Row:
    if row := model._default_manager.filter(pk=row_id).first():
        return row
    raise NotFound(f"There is no such {model._meta.verbose_name}. It may have been deleted.")


def find_event(address: str) -> Event:
    """A former address gives the event that it now leads to."""
    if address.strip().isalnum() and (event := event_by_id(address)):
        return event
    raise NotFound("The archive has no such event. Its stories may have been deleted.")


def find_identity(kind: str, address: str, exactly: bool = False) -> Identity:
    """The address is any spelling. An edit needs one `exactly`, since it must not fall on a near name."""
    name = " ".join(address.replace("\0", "").split())[:MAX_NAME_CHARACTERS]
    find = lookup.spelt if exactly else lookup.closest
    identity = find(kind, name if " " in name else name.replace("-", " ").strip() or name) if name else None
    if identity and (identity.story_count or identity.soundbite_count or identity.removed):
        return identity
    raise NotFound(f"No story names “{name}”.")
