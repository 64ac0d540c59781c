"""Edits of what is known about recordings: our own details, and the columns of a user's catalogue."""

from collections.abc import Mapping
from uuid import uuid4

from analysis.documents.dates import parse_date
from library.edits.transactions import BadEdit, EditConflict, editing, tidy
from library.models import DETAILS, Edit, Recording


def detail_of(recording: Recording, field: str) -> str:
    return getattr(recording, field) if field in DETAILS else recording.extra.get(field, "")


def _tidied(recording: Recording, field: str, value: str) -> tuple[str, str]:
    """A field is named in any letter case."""
    if not (field := tidy(field)):
        raise BadEdit("Name the detail to change.")
    field = next((known for known in (*DETAILS, *recording.extra) if known.casefold() == field.casefold()), field)
    value = tidy(value)
    return field, parse_date(value) if field == "date" and value else value


def set_detail(recording: Recording, field: str, was: str, value: str, author: str = "") -> Edit:
    field, value = _tidied(recording, field, value)
    with editing(recording) as change:
        if (now := detail_of(recording, field)) != was:
            raise EditConflict(now)
        return change.add_edit(Edit.Kind.METADATA, author, field=field, was=was, value=value)


def set_details(changes: Mapping[Recording, Mapping[str, str]], author: str = "") -> list[Edit]:
    """Sets details of many recordings, as one action. Every value is checked before any is set."""
    checked = {recording: [_tidied(recording, *each) for each in given.items()] for recording, given in changes.items()}
    batch, made = uuid4(), []
    for recording, details in checked.items():
        if differing := [(field, value) for field, value in details if detail_of(recording, field) != value]:
            with editing(recording) as change:
                for field, value in differing:
                    fields = {"field": field, "was": detail_of(recording, field), "value": value}
                    made.append(change.add_edit(Edit.Kind.METADATA, author, batch, **fields))
    return made
