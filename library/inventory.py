"""The archive's recordings as one table, which can be edited in a spreadsheet and brought back."""

from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Count, QuerySet

from analysis.text.metadata import Metadata
from library.models import DETAILS, Original, Recording

ID_COLUMN = "recording id"
# These only inform. Read back, they must not become columns of the user's catalogue.
_FACTS = (
    ID_COLUMN,
    "recording kind",
    "recording seconds",
    "recording stories",
    "file state",
    "file added",
    "file sha256",
)


def inventory(recordings: QuerySet[Recording], folders: bool = True) -> Iterator[list[object]]:
    """A heading, and a row for each. Without `folders`, a path is the file's name alone."""
    own = sorted({name for extra in recordings.values_list("extra", flat=True).iterator() for name in extra})
    yield ["path", *DETAILS, *own, *_FACTS]
    rows = recordings.annotate(story_count=Count("stories")).prefetch_related("original__copies")
    for recording in rows.iterator(chunk_size=500):
        original = recording.original
        path = str((folders and original.last_seen) or recording.name).encode(errors="replace").decode()
        yield [
            # Each row needs a path of its own, and one file may hold many stories.
            f"{path}#{recording.id}" if path.lower().endswith(".jsonl") else path,
            *(getattr(recording, name) for name in DETAILS),
            *(recording.extra.get(name, "") for name in own),
            # A spreadsheet would turn an id such as 12e45 into a number.
            f"id {recording.id}",
            recording.kind,
            round(recording.length, 3) if recording.timed else "",
            recording.story_count,
            "online" if original.path() else "offline",
            recording.added_at.date(),
            original.checksum,
        ]


def offline_originals() -> list[str]:
    """The checksums of those that have recordings, and no copy where it was last seen."""
    used = Original.objects.filter(pk__in=Recording.objects.values("original")).prefetch_related("copies")
    return [original.pk for original in used.iterator(chunk_size=500) if original.path() is None]


def id_in(row: Metadata) -> str:
    return row.extra.get(ID_COLUMN, "").removeprefix("id ")


def stated(row: Metadata) -> Metadata:
    """What a catalogue's row says of a recording, without the columns that only an inventory has."""
    if not id_in(row):
        return row
    return replace(row, extra={name: value for name, value in row.extra.items() if name not in _FACTS})
