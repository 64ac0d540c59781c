"""`export` and `quote`."""

import sys
from argparse import Namespace
from pathlib import Path

from analysis.errors import NewsreelError
from analysis.timeline import Span
from library import exports
from library.cutting import cut_in_pauses
from library.models import Recording
from library.playback import render_clips
from library.quotations import quotation
from library.refs import recording_named
from library.usage import count_use


def export(arguments: Namespace) -> None:
    everything = Recording.objects.order_by("added_at", "id")
    if arguments.recording:
        sys.stdout.write(exports.export(recording_named(arguments.recording), arguments.format))
    elif arguments.format == "json":
        sys.stdout.writelines(exports.export(recording, "json") for recording in everything.iterator())
    elif arguments.format == "csv":
        sys.stdout.writelines(exports.csv_lines(exports.paragraph_table(everything.iterator())))
    else:
        raise NewsreelError(f"Name the recording to export as {arguments.format}. Only json and csv can hold them all.")


def quote(arguments: Namespace) -> None:
    recording, span = recording_named(arguments.recording), Span(arguments.start, arguments.end)
    if span.end <= span.start:
        raise NewsreelError("The end must come after the start.")
    if arguments.clip:
        _cut(recording, span, arguments.clip)
    print(quotation(recording, span).cited())
    count_use(recording, span, "clips" if arguments.clip else "quotations", None)


def _cut(recording: Recording, span: Span, file: Path) -> None:
    if file.suffix.lower() not in (".mp4", ".m4a"):
        raise NewsreelError("A clip's name ends in .mp4, or in .m4a for the sound alone.")
    if file.exists():
        raise NewsreelError(f"{file} exists already. Give the clip a new name.")
    (cut,) = cut_in_pauses([(recording, span)])
    render_clips([(recording, cut)], file)
