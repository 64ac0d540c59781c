import sys
from argparse import Namespace

from analysis.errors import NewsreelError
from library import exports
from library.models import Recording
from library.refs import recording_named


def export(arguments: Namespace) -> None:
    if arguments.recording:
        sys.stdout.write(exports.export(recording_named(arguments.recording), arguments.format))
    elif arguments.format == "json":
        for recording in Recording.objects.order_by("added_at", "id").iterator():
            sys.stdout.write(exports.export(recording, "json"))
    else:
        raise NewsreelError(f"Name the recording to export as {arguments.format}. Only json can hold them all.")
