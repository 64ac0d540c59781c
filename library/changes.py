"""What all of people's changes share: they take turns, are published at once, and can be undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F

from analysis.errors import NewsreelError
from analysis.timeline import Span, overlap
from library import overlay
from library.models import Edit, Recording
from library.publish import publish
from library.signals import edited

MAX_TEXT = 10_000  # characters in one correction, title, name or note


class BadEdit(NewsreelError):
    pass


class EditConflict(NewsreelError):
    def __init__(self, now: str = "") -> None:
        reads = f" It now reads “{now}”." if now else ""
        super().__init__(f"This has changed since you loaded the page.{reads} Reload and try again.")


@contextmanager
def changing(recording: Recording) -> Iterator[None]:
    """Edits of one recording take turns, and each is published in its own transaction."""
    with transaction.atomic():
        Recording.objects.filter(id=recording.id).update(revision=F("revision") + 1)
        recording.refresh_from_db()
        yield
        publish(recording)
        edited.send(Edit, recording=recording)


def add_edit(recording: Recording, kind: str, author: str, batch: UUID | None = None, /, **fields: object) -> Edit:
    return Edit.objects.create(
        recording=recording,
        kind=kind,
        author=author,
        batch=batch or uuid4(),
        approximate=recording.approximate,
        **fields,
    )


def tidy(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise BadEdit(f"That is longer than the limit of {MAX_TEXT:,} characters.")
    return " ".join(text.replace("\0", "").split())


def undo(batch: UUID) -> None:
    """Takes back all the edits of one action, unless a later correction has been built on one of them."""
    edits = list(Edit.objects.filter(batch=batch, undone=False).select_related("recording"))
    for edit in overlay.of_kind(edits, Edit.Kind.WORDS):
        later = edit.recording.edits.filter(kind=Edit.Kind.WORDS, undone=False, id__gt=edit.id).exclude(batch=batch)
        if any(overlap(Span(edit.start, edit.end), Span(other.start, other.end)) for other in later):
            raise BadEdit(f"“{edit.value}” has been corrected again since. Undo that correction first.")
    for recording in {edit.recording for edit in edits}:
        with changing(recording):
            recording.edits.filter(batch=batch).update(undone=True)
