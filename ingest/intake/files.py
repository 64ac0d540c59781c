"""Finds the files that Newsreel can read, and tells them by their kind and content."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from django.conf import settings

from analysis.captions.formats import is_captions
from analysis.documents.readers import DOCUMENT_SUFFIXES
from analysis.media.probe import MEDIA_SUFFIXES
from library.models import Original

_HINTS = {
    ".xlsx .xls .ods .numbers": "Save a catalogue as CSV.",
    ".csv .tsv": 'A manifest needs a column called "path" or "file".',
    ".docx .doc .odt .rtf .pdf .pages": "Save a document as plain text.",
}


def readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def kind_of(path: Path) -> Original.Kind | None:
    if path.suffix.lower() in MEDIA_SUFFIXES:
        return Original.Kind.MEDIA
    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        return Original.Kind.DOCUMENTS
    return Original.Kind.CAPTIONS if is_captions(path) else None


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Yields the files of a folder and its subfolders, media first. Hidden files and archives are left out."""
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


def skipped_files(paths: list[Path]) -> list[str]:
    """A sentence on those that `kind_of` knows nothing of, if there are any."""
    if not paths:
        return []
    names = ", ".join(readable(path.name) for path in paths[:5]) + (f" and {len(paths) - 5} more" if paths[5:] else "")
    suffixes = {path.suffix.lower() for path in paths}
    hints = [hint for endings, hint in _HINTS.items() if suffixes.intersection(endings.split())]
    return [" ".join((f"Skipped, as not media, captions, text or a manifest: {names}.", *hints))]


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
