"""What people can change. Each action says what its author saw, and is refused if someone has changed that since."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F

from analysis.errors import NewsreelError
from analysis.text.dates import parse_date
from analysis.text.sentences import words_of
from analysis.timeline import Span, StoryKind, join_words, overlap, starting_in
from library import overlay
from library.models import Edit, Note, Recording, Story
from library.occurrences import occurrences, replaced
from library.publish import publish
from library.refs import story_at
from library.signals import edited
from library.view import View

MAX_TEXT = 10_000  # characters in one correction, title, name or note
METADATA_FIELDS = ("title", "source", "programme", "date")


class BadEdit(NewsreelError):
    pass


class EditConflict(NewsreelError):
    def __init__(self, now: str = "") -> None:
        reads = f" It now reads “{now}”." if now else ""
        super().__init__(f"This has changed since you loaded the page.{reads} Reload and try again.")


@contextmanager
def _changing(recording: Recording) -> Iterator[None]:
    """Edits of one recording take turns, and each is published in its own transaction."""
    with transaction.atomic():
        Recording.objects.filter(id=recording.id).update(revision=F("revision") + 1)
        recording.refresh_from_db()
        yield
        publish(recording)
        edited.send(Edit, recording=recording)


def _add(recording: Recording, kind: str, author: str, batch: UUID | None = None, **fields: object) -> Edit:
    return Edit.objects.create(
        recording=recording,
        kind=kind,
        author=author,
        batch=batch or uuid4(),
        approximate=recording.approximate,
        **fields,
    )


def _tidy(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise BadEdit(f"That is longer than the limit of {MAX_TEXT:,} characters.")
    return " ".join(text.replace("\0", "").split())


def _story_starting(recording: Recording, start: float) -> Story:
    story = story_at(recording, start)
    if story is None or abs(story.start - start) > 0.001:
        raise EditConflict
    return story


def correct_words(recording: Recording, start: float, end: float, was: str, text: str, author: str = "") -> Edit:
    """Replaces the words from `start` to `end`, which read `was`. With no words there, it fills a gap."""
    with _changing(recording):
        if not 0 <= start <= end <= recording.length + 1:
            raise BadEdit("Those words lie outside the recording.")
        words = View(recording).evidence.transcript.words
        now = join_words(word for word in starting_in(words, start - 0.001, end + 0.001) if word.end <= end + 0.001)
        if now != join_words(words_of(was)):
            raise EditConflict(now)
        return _add(recording, Edit.Kind.WORDS, author, start=start, end=end, was=now, value=_tidy(text))


def replace_everywhere(phrase: str, replacement: str, author: str = "") -> list[Edit]:
    """Corrects a misheard name in the whole archive, keeping the punctuation around it. One undo takes it back."""
    batch, made = uuid4(), []
    if not (replacement := _tidy(replacement)):
        raise BadEdit("Give the words to put in their place.")
    for recording, runs in occurrences(_tidy(phrase)).items():
        with _changing(recording):
            words = View(recording).evidence.transcript.words
            for run in runs:
                was = join_words(run)
                if was not in join_words(starting_in(words, run[0].start, run[-1].start + 0.001)):
                    continue  # corrected by someone else meanwhile
                if (value := replaced(was, phrase, replacement)) != was:
                    span = {"start": run[0].start, "end": run[-1].end}
                    made.append(_add(recording, Edit.Kind.WORDS, author, batch, was=was, value=value, **span))
    return made


def retitle(recording: Recording, story_start: float, was: str, title: str, author: str = "") -> Edit:
    """An empty title brings back the computed one."""
    with _changing(recording):
        story = _story_starting(recording, story_start)
        # A computed title may change under the editor's hands without anyone's work being lost.
        if story.title_origin == "edited" and story.title != was:
            raise EditConflict(story.title)
        return _add(
            recording, Edit.Kind.TITLE, author, was=story.title, value=_tidy(title), start=story.start, end=story.end
        )


def set_kind(recording: Recording, story_start: float, was: str, kind: str, author: str = "") -> Edit:
    if kind not in list(StoryKind):
        raise BadEdit(f"A story's kind is one of: {', '.join(StoryKind)}.")
    with _changing(recording):
        story = _story_starting(recording, story_start)
        if story.kind != was:
            raise EditConflict(story.kind)
        return _add(recording, Edit.Kind.KIND, author, start=story.start, end=story.end, was=was, value=kind)


def split(recording: Recording, at: float, author: str = "") -> Edit:
    with _changing(recording):
        story = story_at(recording, at)
        if story is None or not story.start + 0.001 < at < story.end:
            raise BadEdit("A story can be split only between its start and its end.")
        return _add(recording, Edit.Kind.SPLIT, author, start=at, end=at)


def merge_with_previous(recording: Recording, story_start: float, author: str = "") -> Edit:
    with _changing(recording):
        story = _story_starting(recording, story_start)
        previous = recording.stories.filter(start__lt=story.start).order_by("-start").first()
        if previous is None:
            raise BadEdit("No story comes before this one.")
        return _add(recording, Edit.Kind.MERGE, author, start=previous.start, end=story.end, value=str(story.start))


def rename_speaker(recording: Recording, was: str, name: str, author: str = "") -> Edit:
    """`was` is the name as shown. Giving another speaker's name merges the two."""
    with _changing(recording):
        voices = View(recording).evidence.voices
        numbers = {speaker.number for speaker in voices.speakers if overlay.speaker_label(speaker) == was}
        turns = [turn for turn in voices.turns if turn.speaker in numbers]
        if not turns:
            raise EditConflict
        longest = max(turns, key=lambda turn: turn.end - turn.start)
        return _add(
            recording, Edit.Kind.SPEAKER, author, was=was, value=_tidy(name), start=longest.start, end=longest.end
        )


def set_metadata(recording: Recording, field: str, was: str, value: str, author: str = "") -> Edit:
    if field not in METADATA_FIELDS:
        raise BadEdit(f"The details that can be edited are: {', '.join(METADATA_FIELDS)}.")
    value = _tidy(value)
    if field == "date" and value:
        value = parse_date(value)
    with _changing(recording):
        if getattr(recording, field) != was:
            raise EditConflict(getattr(recording, field))
        return _add(recording, Edit.Kind.METADATA, author, field=field, was=was, value=value)


def undo(batch: UUID) -> None:
    """Takes back all the edits of one action, unless a later correction has been built on one of them."""
    edits = list(Edit.objects.filter(batch=batch, undone=False).select_related("recording"))
    for edit in overlay.of_kind(edits, Edit.Kind.WORDS):
        later = edit.recording.edits.filter(kind=Edit.Kind.WORDS, undone=False, id__gt=edit.id).exclude(batch=batch)
        if any(overlap(Span(edit.start, edit.end), Span(other.start, other.end)) for other in later):
            raise BadEdit(f"“{edit.value}” has been corrected again since. Undo that correction first.")
    for recording in {edit.recording for edit in edits}:
        with _changing(recording):
            recording.edits.filter(batch=batch).update(undone=True)


def add_note(recording: Recording, at: float, text: str, tags: list[str] | None = None, author: str = "") -> Note:
    text, tags = _tidy(text), list(dict.fromkeys(filter(None, (_tidy(tag) for tag in tags or []))))
    if not text and not tags:
        raise BadEdit("A note needs some text or a tag.")
    with _changing(recording):
        if not 0 <= at <= recording.length:
            raise BadEdit("That moment lies outside the recording.")
        return Note.objects.create(recording=recording, start=at, text=text, tags=tags, author=author)


def delete_note(note: Note) -> None:
    with _changing(note.recording):
        note.delete()
