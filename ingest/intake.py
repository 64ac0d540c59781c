"""Finds the files that Newsreel can read, and enters them in the archive by their content."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction

from analysis.captions.formats import is_captions
from analysis.errors import NewsreelError
from analysis.media.probe import MEDIA_SUFFIXES
from analysis.text.documents import DOCUMENT_SUFFIXES
from ingest import jobs
from ingest.models import Phase
from library.models import Copy, Original


class Unreadable(NewsreelError):
    def __init__(self, path: Path, reason: str | None) -> None:
        super().__init__(f"{readable(path.name)} cannot be read: {(reason or 'unknown cause').lower()}.")


@dataclass(frozen=True)
class Arrival:
    original: Original
    known: bool  # the archive already had this content


def readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def kind_of(path: Path) -> Original.Kind | None:
    if path.suffix.lower() in MEDIA_SUFFIXES:
        return Original.Kind.MEDIA
    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        return Original.Kind.DOCUMENTS
    return Original.Kind.CAPTIONS if is_captions(path) else None


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Subfolders included; hidden files and archives left out. In each folder media comes before its captions."""
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        real = Path(parent).resolve()
        if real in seen or (real == settings.HOME and real != folder):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and not _is_ours(real, name))
        paths = [Path(parent, name) for name in names if not name.startswith(".")]
        yield from sorted(paths, key=lambda path: (path.suffix.lower() not in MEDIA_SUFFIXES, path))


def _is_ours(parent: Path, name: str) -> bool:
    return parent == settings.HOME and name in ("derived", "uploads", "trash", "index", "broker", "tmp")


def checksum_of(path: Path, first_bytes: int | None = None) -> str:
    with path.open("rb") as file:
        if first_bytes is None:
            return hashlib.file_digest(file, "sha256").hexdigest()
        digest = hashlib.sha256()
        while block := file.read(min(1 << 20, first_bytes - file.tell())):
            digest.update(block)
        return digest.hexdigest()


def take_in(
    path: Path, root: Path | None = None, *, asked_for: bool = False, urgent: bool = False, language: str = ""
) -> Arrival:
    """Queues a file, which stays where it is. Content that was deleted returns only when `asked_for` by name."""
    arrival = register(path, root or path.parent)
    original = arrival.original
    with transaction.atomic():
        if asked_for and original.deleted:
            original.deleted, arrival = False, Arrival(original, known=False)
            original.tombstones.all().delete()
        original.language = language or original.language
        original.save(update_fields=["deleted", "language"])
        if not original.deleted:
            jobs.enqueue(original, Phase.READ, urgent)
    return arrival


def register(path: Path, root: Path) -> Arrival:
    """Notes that this content lies at this path. A file that was seen before and is unchanged is not read again."""
    location = Copy.location_of(path)
    before = Copy.objects.select_related("original").filter(location=location).first()
    try:
        status = path.stat()
        if not path.is_file() or not status.st_size:
            raise Unreadable(path, "it is empty" if path.is_file() else "it is not a file")
        checksum = before.original.checksum if before and before.is_intact() else checksum_of(path)
        replaces = before.original if before and _is_later_state(path, checksum, before.original) else None
    except OSError as error:
        raise Unreadable(path, error.strerror) from error
    # A file with an unknown ending is tried as media, which is told by its content.
    kind, name = kind_of(path) or Original.Kind.MEDIA, readable(path.name)
    details = {"kind": kind, "name": name, "size": status.st_size, "replaces": replaces}
    with transaction.atomic():
        original, new = Original.objects.get_or_create(checksum=checksum, defaults=details)
        known = not new and (original.recordings.exists() or original.aliases.exists() or original.deleted)
        if not known:  # an earlier try may have failed through a wrong ending
            original.kind, original.name = kind, name
            original.save(update_fields=["kind", "name"])
        place = {"original": original, "modified_ns": status.st_mtime_ns, "root": Copy.location_of(root)}
        Copy.objects.update_or_create(location=location, defaults=place)
    return Arrival(original, known)


def _is_later_state(path: Path, checksum: str, before: Original) -> bool:
    """A text or captions saved again, or a capture that has grown; not other media under an old name."""
    if checksum == before.checksum or before.copies.count() > 1:
        return False
    return before.kind != Original.Kind.MEDIA or checksum_of(path, before.size) == before.checksum
