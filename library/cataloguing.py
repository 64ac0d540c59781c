"""Applies a spreadsheet to recordings anywhere in the archive, as edits that one undo takes back."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from analysis.text.manifests import read_manifest
from analysis.text.metadata import Metadata
from library.details import detail_of, set_details
from library.exports import as_cell
from library.inventory import id_in, stated
from library.models import DETAILS, Copy, Edit, Recording
from library.refs import recording_by_id

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Applied:
    edits: list[Edit]
    problems: list[str]

    def __str__(self) -> str:
        details, recordings = len(self.edits), len({edit.recording_id for edit in self.edits})
        if not details:
            return "Nothing needed changing."
        return f"Changed {details:,} detail{'s' * (details > 1)} of {recordings:,} recording{'s' * (recordings > 1)}."


def apply_catalogue(file: Path, author: str = "") -> Applied:
    """An empty cell changes nothing. A row that cannot be used is a problem, and the others are applied."""
    problems: list[str] = []
    rows, files = read_manifest(file, problems), _Files()
    changes: dict[Recording, dict[str, str]] = {}
    for path, row in rows.items():
        named = recording_by_id(id_in(row)) if id_in(row) else None
        originals = set() if named else files.ending_with(path)
        if len(originals) > 1:
            problems.append(f"{file.name}: several files are called {path}. Give more of its path.")
        elif recordings := [named] if named else list(Recording.objects.filter(original__in=originals)):
            changes |= {each: _changes(each, stated(row), titled=len(recordings) == 1) for each in recordings}
        else:
            problems.append(f"{file.name}: the archive has no file called {path}.")
    if any(row.language for row in rows.values()):
        problems.append(f"{file.name}: languages were left as they are. Set them in a manifest beside the files.")
    return Applied(set_details(changes, author), problems)


def _changes(recording: Recording, row: Metadata, titled: bool) -> dict[str, str]:
    given = {name: getattr(row, name) for name in DETAILS if titled or name != "title"} | row.extra
    # The apostrophe that kept an exported cell from being a formula is no change.
    return {name: value for name, value in given.items() if value not in ("", as_cell(detail_of(recording, name)))}


def _parts(path: str) -> Parts:
    folded = " ".join(normalize("NFC", path).casefold().split())
    return tuple(part for part in PurePosixPath(folded).parts if part not in ("/", ".."))


class _Files:
    """Finds originals by the end of a path, in any letter case and with or without the suffix."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[tuple[Parts, str]]] = defaultdict(list)
        used = Copy.objects.filter(original__recordings__isnull=False).distinct()
        for location, checksum in used.values_list("location", "original_id"):
            path = Copy.path_of(location)
            for parts in {_parts(str(path)), _parts(str(path.with_suffix("")))}:
                self._by_name[parts[-1]].append((parts, checksum))

    def ending_with(self, path: str) -> set[str]:
        wanted = _parts(path)
        namesakes = self._by_name.get(wanted[-1], []) if wanted else []
        return {checksum for parts, checksum in namesakes if parts[-len(wanted) :] == wanted}
