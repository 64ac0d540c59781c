"""Notes and tags on a moment of a recording."""

from library.edits.transactions import BadEdit, EditConflict, editing, tidy
from library.models import Note, Recording


def _tidied(text: str, tags: list[str]) -> tuple[str, list[str]]:
    text, tags = tidy(text), list(dict.fromkeys(filter(None, map(tidy, tags))))
    if not text and not tags:
        raise BadEdit("A note needs some text or a tag.")
    return text, tags


def add_note(recording: Recording, at: float, text: str, tags: list[str] | None = None, author: str = "") -> Note:
    text, tags = _tidied(text, tags or [])
    with editing(recording) as change:
        if not 0 <= at <= recording.length:
            raise BadEdit("That moment lies outside the recording.")
        return change.add(Note(start=at, text=text, tags=tags, author=author))


def rewrite_note(note: Note, was: str, was_tags: list[str] | None, text: str | None, tags: list[str] | None) -> None:
    """What is None stays. An author who does not say which tags they saw can add tags, but take none away."""
    with editing(note.recording) as change:
        if not (now := Note.objects.filter(id=note.id).first()):
            raise EditConflict
        text, tags = _tidied(now.text if text is None else text, now.tags if tags is None else tags)
        has_seen_tags = set(now.tags) <= set(tags) if was_tags is None else set(now.tags) == set(was_tags)
        if now.text != was or not has_seen_tags:
            raise EditConflict(" ".join(filter(None, (now.text, *(f"[{tag}]" for tag in now.tags)))))
        Note.objects.filter(id=note.id).update(text=text, tags=tags)
        change.touch(now)


def delete_note(note: Note) -> None:
    with editing(note.recording) as change:
        for current in Note.objects.filter(id=note.id):  # it may have been moved or deleted since it was read
            change.touch(current)
            current.delete()
