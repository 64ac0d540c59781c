"""`catalogue` and `delete`."""

import sys
from argparse import Namespace

from analysis.errors import NewsreelError
from library.exports import csv_lines
from library.inventory import inventory
from library.models import Clip, Edit, Note, Recording
from library.refs import recording_named
from library.removal import delete_recording
from newsreel.commands.arguments import existing
from newsreel.commands.progress import say


def catalogue(arguments: Namespace) -> bool:
    if not arguments.file:
        sys.stdout.writelines(csv_lines(inventory(Recording.objects.order_by("added_at", "id"))))
        return False
    from library.edits.cataloguing import apply_catalogue

    applied = apply_catalogue(existing(arguments.file))
    for problem in applied.problems:
        say(f"Failed: {problem}")
    say(str(applied))
    return bool(applied.problems)


def delete(arguments: Namespace) -> bool:
    failed = False
    for name in arguments.recordings:
        try:
            _delete(name, arguments.whole_file, arguments.force)
        except NewsreelError as error:
            say(f"Failed: {error}")
            failed = True
    return failed


def _delete(name: str, whole_file: bool, force: bool) -> None:
    recording = recording_named(name, any_of_its_file=whole_file)
    doomed = recording.original.recordings.all() if whole_file else [recording]
    if not force and any(work.objects.filter(recording__in=doomed).exists() for work in (Edit, Note, Clip)):
        raise NewsreelError(f"{name} has corrections, notes or clips, which would go with it. Add --force to do that.")
    delete_recording(recording, whole_file)
    say(f"Deleted {name}.")
