"""Editors' changes to names. Each is refused if the name has changed since its author saw it, and can be undone."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.db.models import Q, QuerySet

from analysis.text.entities.spellings import key_of
from library.edits.corrections import story_starting
from library.edits.transactions import BadEdit, EditConflict, editing, tidy
from library.events.upkeep import taking_turns
from library.models import Edit, Identity, Mention, NameEdit, Recording, Soundbite, Spelling, Story
from library.names import identities, lookup, surnames

MAX_NAME_CHARACTERS = 200
_WIKIDATA = re.compile(r"(?:(?:https?://)?(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/|wd:)?(q\d+)/?", re.IGNORECASE)


def tidy_name(typed: str) -> str:
    name = tidy(typed)
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadEdit(f"A name has {MAX_NAME_CHARACTERS} characters at most.")
    if not any(map(str.isalnum, name)):
        raise BadEdit("A name needs a letter or a digit.")
    return name


@contextmanager
def _changing(seen: Identity) -> Iterator[Identity]:
    with taking_turns():
        now = lookup.spelt(seen.kind, seen.name)
        if now is None or now.removed or now.name != seen.name:
            raise EditConflict(now.name if now and not now.removed else "")
        yield now


def _key_of(identity: Identity) -> str:
    """Returns a spelling that stories have, since one that a renaming made leaves the identity if that is undone."""
    own = key_of(identity.name, identity.kind)
    return max(identity.spellings.all(), key=lambda each: (each.uses > 0 and each.key == own, each.uses)).key


def _record(action: str, identity: Identity, author: str, **fields: object) -> NameEdit:
    about = {"kind": identity.kind, "subject": _key_of(identity), "was": identity.name}
    edit = NameEdit.objects.create(action=action, author=author, batch=uuid4(), **(about | fields))
    _apply(edit)
    return edit


def _apply(edit: NameEdit) -> None:
    spellings = list(Spelling.objects.filter(kind=edit.kind, key__in=edit.keys))
    for each in spellings:
        each.edits = [number for number in each.edits if number != edit.id] + [edit.id] * (not edit.undone)
    Spelling.objects.bulk_update(spellings, ["edits"])
    identities.regroup([each.id for each in spellings])
    surnames.follow_bearers({each.surname for each in spellings if each.surname})


def merge(seen: Identity, into: str, author: str = "") -> NameEdit:
    """The two go on under the name of the second."""
    with _changing(seen) as identity:
        other = lookup.spelt(identity.kind, into := tidy_name(into))
        if other is None or other.removed:
            raise BadEdit(f"The archive has no {identity.kind} named “{into}”. To give this one that name, rename it.")
        if other == identity:
            raise BadEdit(f"“{into}” is already a spelling of {identity.name}.")
        if identity.identifier and other.identifier not in ("", identity.identifier):
            raise BadEdit(
                f"They have different identifiers, {identity.identifier} and {other.identifier}. Clear one first."
            )
        return _record(NameEdit.Action.MERGE, identity, author, target=_key_of(other), value=other.name)


def split(seen: Identity, spellings: Collection[str], author: str = "") -> NameEdit:
    """Makes another identity of some spellings."""
    with _changing(seen) as identity:
        own = {each.key: each for each in identity.spellings.all()}
        parted = {key_of(tidy(text), identity.kind): text for text in spellings}
        if unknown := [text for key, text in parted.items() if key not in own]:
            raise BadEdit(f"“{unknown[0][:MAX_NAME_CHARACTERS]}” is not a spelling of {identity.name}.")
        kept = sorted(own.keys() - parted.keys())
        if not parted or not any(own[key].forms for key in kept):
            raise BadEdit("Choose the spellings that belong to another name, and leave at least one.")
        value = ", ".join(own[key].text for key in sorted(parted))
        return _record(NameEdit.Action.SPLIT, identity, author, parted=sorted(parted), kept=kept, value=value)


def rename(seen: Identity, name: str, author: str = "") -> NameEdit:
    """The new name becomes one more spelling. The words of transcripts stay as they are."""
    with _changing(seen) as identity:
        other = lookup.spelt(identity.kind, name := tidy_name(name))
        if name == identity.name:
            raise BadEdit("That is its name already.")
        if other and other != identity:
            remedy = "Undo its removal first." if other.removed else "To make them one, merge them."
            raise BadEdit(f"“{name}” is the name of another {identity.kind}. {remedy}")
        (spelling,) = identities.spellings_for([(identity.kind, name)]).values()
        return _record(NameEdit.Action.RENAME, identity, author, target=spelling.key, value=name)


def remove(seen: Identity, author: str = "") -> NameEdit:
    """Takes what is no name off every story, and keeps it off those to come."""
    with _changing(seen) as identity:
        keys = sorted(identity.spellings.values_list("key", flat=True))
        return _record(NameEdit.Action.REMOVE, identity, author, parted=keys)


def identify(seen: Identity, was: str, identifier: str, author: str = "") -> NameEdit:
    """An empty identifier clears it. One of Wikidata's may be given by its address."""
    with _changing(seen) as identity:
        if identity.identifier != was:
            raise EditConflict(identity.identifier)
        value = tidy_name(identifier) if identifier.strip() else ""
        value = item[1].upper() if (item := _WIKIDATA.fullmatch(value)) else value
        holders = Identity.objects.filter(kind=identity.kind, identifier=value, removed=False).exclude(id=identity.id)
        if value and (other := holders.first()):
            raise BadEdit(f"{other.name} has that identifier. If the two are one, merge them.")
        return _record(NameEdit.Action.IDENTIFY, identity, author, value=value)


def undo(batch: UUID) -> None:
    with taking_turns():
        for edit in NameEdit.objects.filter(batch=batch, undone=False):
            if edit.action == NameEdit.Action.SPLIT and _is_built_on(edit):
                raise BadEdit(f"{edit.value} has been edited since it was split off. Undo that edit first.")
            edit.undone = True
            edit.save(update_fields=["undone"])
            _apply(edit)


def _is_built_on(split: NameEdit) -> bool:
    """Without the split, what was decided about one side of it would fall on the other too."""
    later = NameEdit.objects.filter(kind=split.kind, id__gt=split.id, undone=False)
    naming = later.exclude(action__in=(NameEdit.Action.SPLIT, NameEdit.Action.REMOVE))
    return naming.filter(Q(subject__in=split.parted) | Q(target__in=split.parted)).exists()


@contextmanager
def forgetting(stories: QuerySet[Story]) -> Iterator[None]:
    """Delete the stories inside this. The edits of names that no other story has then go too."""
    own = Spelling.objects.filter(
        Q(id__in=Mention.objects.filter(story__in=stories).values("spelling"))
        | Q(id__in=Soundbite.objects.filter(story__in=stories).values("spelling"))
    )
    keys = Spelling.objects.filter(identity__in=own.values("identity")).values("key")
    edits = list(NameEdit.objects.filter(Q(subject__in=keys) | Q(target__in=keys)))
    yield
    with taking_turns():
        for edit in [edit for edit in edits if _has_lost_its_names(edit)]:
            edit.undone = True
            _apply(edit)
            edit.delete()


def _has_lost_its_names(edit: NameEdit) -> bool:
    """One that stands and still bears on a name in use is kept. An undone merge goes with either of its names."""
    owners = Identity.objects.filter(kind=edit.kind, spellings__key__in=edit.keys).distinct()
    used = {each.id for each in owners if any(spelling.forms for spelling in each.spellings.all())}
    if edit.undone and edit.action == NameEdit.Action.MERGE:
        return Spelling.objects.filter(identity__in=used, key__in=edit.keys).count() < len(edit.keys)
    return not used


def add_to_story(recording: Recording, start: float, kind: str, name: str, author: str = "") -> Edit:
    """Adding a name that was inferred confirms it."""
    with editing(recording) as change:
        story, known = story_starting(recording, start), lookup.spelt(kind, name := tidy_name(name))
        if known and known.removed:
            raise BadEdit(f"“{name}” was removed from the archive's names. Undo that in the edit history first.")
        if known and any(not each.inferred for each in story.names.filter(identity=known)):
            raise BadEdit(f"This story already has {known.name} among its names.")
        value = known.name if known else name
        return change.add_edit(Edit.Kind.NAME, author, field=kind, value=value, start=story.start, end=story.end)


def take_off_story(recording: Recording, start: float, kind: str, name: str, author: str = "") -> Edit:
    with editing(recording) as change:
        story, known = story_starting(recording, start), lookup.spelt(kind, tidy_name(name))
        mentions = list(story.mentions.filter(spelling__identity=known)) if known else []
        if not known or not mentions:
            raise BadEdit(f"This story has no {kind} named “{tidy(name)}”.")
        surnames_alone = (each.surname for each in mentions if each.surname)
        context = {"spellings": sorted({*lookup.forms_of([known])[known.id], *surnames_alone})}
        span = {"start": story.start, "end": story.end}
        return change.add_edit(Edit.Kind.NAME, author, field=kind, was=known.name, context=context, **span)
