"""Notes and tags on a moment of a recording."""

from library.changes import BadEdit, EditConflict, changing, tidy
from library.models import Note, Recording


def _tidied(text: str, tags: list[str]) -> tuple[str, list[str]]:
    text, tags = tidy(text), list(dict.fromkeys(filter(None, map(tidy, tags))))
    if not text and not tags:
        raise BadEdit("A note needs some text or a tag.")
    return text, tags


def add_note(recording: Recording, at: float, text: str, tags: list[str] | None = None, author: str = "") -> Note:
    text, tags = _tidied(text, tags or [])
    with changing(recording):
        if not 0 <= at <= recording.length:
            raise BadEdit("That moment lies outside the recording.")
        return Note.objects.create(recording=recording, start=at, text=text, tags=tags, author=author)


def rewrite_note(note: Note, was: str, text: str, tags: list[str]) -> None:
    text, tags = _tidied(text, tags)
    with changing(note.recording):
        if not Note.objects.filter(id=note.id, text=was).update(text=text, tags=tags):
            raise EditConflict


def delete_note(note: Note) -> None:
    with changing(note.recording):
        note.delete()
