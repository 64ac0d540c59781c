"""The archive's recordings as one table, which can be edited in a spreadsheet and brought back."""

import re
from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Count, Max, QuerySet

from analysis.documents.metadata import Metadata
from library.models import DETAILS, Edit, Original, Recording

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
    own = [name for name in own_columns(recordings) if name.casefold() not in ("path", *DETAILS)]
    last_edit = Edit.objects.aggregate(last=Max("id", default=0))["last"]
    yield ["path", *DETAILS, *own, *_FACTS]
    rows = recordings.annotate(story_count=Count("stories")).prefetch_related("original__copies")
    for recording in rows.iterator(chunk_size=500):
        original = recording.original
        place = original.last_seen if folders else None
        path = str(place or recording.name).encode(errors="replace").decode()
        yield [
            # Each row needs a path of its own, while names repeat and one file may hold many stories.
            f"{path}#{recording.id}" if not place or path.lower().endswith(".jsonl") else path,
            *(getattr(recording, name) for name in DETAILS),
            *(recording.extra.get(name, "") for name in own),
            f"{recording.id} at {last_edit}",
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


def own_columns(recordings: QuerySet[Recording]) -> list[str]:
    """Those of the user's catalogue."""
    return sorted(
        {name for extra in recordings.order_by().values_list("extra", flat=True).iterator() for name in extra}
    )


def identity_in(row: Metadata) -> tuple[str, int] | None:
    """The recording that an inventory's row is about, and the last edit that had been made when it was listed."""
    cell = next((value for name, value in row.extra.items() if name.casefold() == ID_COLUMN), "")
    found = re.fullmatch(r"(\w+) at (\d+)", cell.casefold())
    return (found[1], int(found[2])) if found else None


def stated(row: Metadata) -> Metadata:
    """What a catalogue's row says of a recording, without the columns that only an inventory has."""
    return replace(row, extra={name: value for name, value in row.extra.items() if name.casefold() not in _FACTS})
