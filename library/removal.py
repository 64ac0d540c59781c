"""Deletes a recording and all that was derived from it. A user's own file is never touched."""

import shutil

from django.conf import settings
from django.db import transaction

from library.models import Alias, Original, Outbox, Recording, Tombstone
from library.signals import removed


def delete_recording(recording: Recording) -> None:
    original = recording.original
    with transaction.atomic():
        # Captions that it absorbed would otherwise come back as a recording of their own.
        absorbed = [alias.original for alias in recording.aliases.all()]
        withdraw(recording)
        emptied = [each for each in {original, *absorbed} if not _in_use(each)]
        if original not in emptied:
            Tombstone.objects.get_or_create(id=recording.id, defaults={"original": original})
        for each in emptied:
            Original.objects.filter(pk=each.pk).update(deleted=True)
            removed.send(Original, original=each)
    for each in emptied:
        _trash_uploads(each)


def _in_use(original: Original) -> bool:
    return original.recordings.exists() or original.aliases.exists()


def absorb(old: Recording, new: Recording) -> None:
    """What people added to `old` passes to `new`, and links to it lead there."""
    with transaction.atomic():
        for contributions in (old.edits, old.notes, old.clips, old.aliases):
            contributions.update(recording=new)
        Alias.objects.update_or_create(id=old.id, defaults={"recording": new, "original": old.original})
        withdraw(old)
        Recording.objects.filter(id=new.id).update(published="")


def withdraw(recording: Recording) -> None:
    """Call inside a transaction."""
    folder = recording.folder
    Outbox.objects.bulk_create(Outbox(story_id=story) for story in recording.stories.values_list("id", flat=True))
    Recording.objects.filter(id=recording.id).delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def _trash_uploads(original: Original) -> None:
    for copy in original.copies.all():
        if copy.uploaded:
            trash = settings.HOME / "trash" / original.checksum[:12]
            trash.mkdir(parents=True, exist_ok=True)
            if copy.path.exists():
                shutil.move(copy.path, trash / copy.path.name)
            copy.delete()
