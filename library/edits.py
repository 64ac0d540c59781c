"""Corrections of words, stories and speakers. Each says what its author saw, and is refused if that has changed."""

from uuid import UUID

from analysis.text.sentences import words_of
from analysis.timeline import Span, StoryKind, Voices, join_words, starting_in
from library import overlay
from library.anchors import context_of
from library.changes import BadEdit, EditConflict, add_edit, changing, tidy
from library.models import Edit, Recording, Story
from library.refs import story_at
from library.view import View


def _story_starting(recording: Recording, start: float) -> Story:
    story = story_at(recording, start)
    if story is None or abs(story.start - start) > 0.001:
        raise EditConflict
    return story


def correct_words(recording: Recording, start: float, end: float, was: str, text: str, author: str = "") -> Edit:
    """Replaces the words from `start` to `end`, which read `was`. With no words there, it fills a gap."""
    with changing(recording):
        if not 0 <= start <= end <= recording.length + 1:
            raise BadEdit("Those words lie outside the recording.")
        words = View(recording).evidence.transcript.words
        run = [word for word in starting_in(words, start - 0.001, end + 0.001) if word.end <= end + 0.001]
        if (now := join_words(run)) != join_words(words_of(was)):
            raise EditConflict(now)
        place = {"start": start, "end": end, "context": context_of(words, start, len(run))}
        return add_edit(recording, Edit.Kind.WORDS, author, was=now, value=tidy(text), **place)


def retitle(recording: Recording, story_start: float, was: str, title: str, author: str = "") -> Edit:
    """An empty title brings back the computed one."""
    with changing(recording):
        story = _story_starting(recording, story_start)
        # A computed title may change under the editor's hands without anyone's work being lost.
        if story.title_origin == "edited" and story.title != was:
            raise EditConflict(story.title)
        return add_edit(
            recording, Edit.Kind.TITLE, author, was=story.title, value=tidy(title), start=story.start, end=story.end
        )


def set_kind(recording: Recording, story_start: float, was: str, kind: str, author: str = "") -> Edit:
    if kind not in list(StoryKind):
        raise BadEdit(f"A story's kind is one of: {', '.join(StoryKind)}.")
    with changing(recording):
        story = _story_starting(recording, story_start)
        if story.kind != was:
            raise EditConflict(story.kind)
        return add_edit(recording, Edit.Kind.KIND, author, start=story.start, end=story.end, was=was, value=kind)


def split(recording: Recording, at: float, author: str = "") -> Edit:
    with changing(recording):
        story = story_at(recording, at)
        if story is None or not story.start + 0.001 < at < story.end:
            raise BadEdit("A story can be split only between its start and its end.")
        return add_edit(recording, Edit.Kind.SPLIT, author, start=at, end=at)


def merge_with_previous(recording: Recording, story_start: float, author: str = "") -> Edit:
    with changing(recording):
        story = _story_starting(recording, story_start)
        previous = recording.stories.filter(start__lt=story.start).order_by("-start").first()
        if previous is None:
            raise BadEdit("No story comes before this one.")
        return add_edit(recording, Edit.Kind.MERGE, author, start=previous.start, end=story.end, value=str(story.start))


def rename_speaker(recording: Recording, was: str, name: str, author: str = "") -> Edit:
    """`was` is the name as shown. Giving another speaker's name merges the two."""
    with changing(recording):
        view = View(recording)
        if was not in longest_turns(view.evidence.voices):
            raise EditConflict
        return add_renaming(view, was, tidy(name), author)


def add_renaming(view: View, was: str, name: str, author: str, batch: UUID | None = None) -> Edit:
    voices, context = view.evidence.voices, _target(view, name)
    number = next(speaker.number for speaker in voices.speakers if overlay.speaker_label(speaker) == was)
    if all(turn.speaker != number for turn in view.computed.voices.turns):
        context["attributed"] = True  # so if that is undone, the name must not pass to whoever was there before
    span = longest_turns(voices)[was]._asdict()
    return add_edit(view.recording, Edit.Kind.SPEAKER, author, batch, was=was, value=name, context=context, **span)


def longest_turns(voices: Voices) -> dict[str, Span]:
    """By each speaker's name as shown. Edits are anchored there, since any analysis will agree on that turn."""
    labels = {speaker.number: overlay.speaker_label(speaker) for speaker in voices.speakers}
    ordered = sorted(voices.turns, key=lambda turn: turn.end - turn.start)
    return {labels[turn.speaker]: Span(turn.start, turn.end) for turn in ordered}


def _target(view: View, name: str) -> dict[str, object]:
    """Where a speaker who is meant by their number speaks."""
    span = None if overlay.is_named(name) else longest_turns(view.evidence.voices).get(name)
    return {"target": list(span)} if span else {}


def attribute(recording: Recording, start: float, end: float, name: str, author: str = "") -> Edit:
    """Says who speaks from `start` to `end`, and nowhere else."""
    if not (name := tidy(name)):
        raise BadEdit("Give the speaker's name.")
    with changing(recording):
        if not 0 <= start < end <= recording.length + 1:
            raise BadEdit("Those words lie outside the recording.")
        context = _target(View(recording), name)
        return add_edit(recording, Edit.Kind.TURN, author, start=start, end=end, value=name, context=context)
