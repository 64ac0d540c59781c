"""Applies a spreadsheet to recordings anywhere in the archive, as edits that one undo takes back."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from math import isclose
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from analysis.documents.manifests import read_manifest
from analysis.documents.metadata import Metadata
from library.edits.details import detail_of, set_details
from library.exports import as_cell
from library.inventory import identity_in, stated
from library.models import DETAILS, Copy, Edit, Recording
from library.refs import NoSuchRecording, recording_by_id

Parts = tuple[str, ...]
Changes = dict[Recording, dict[str, str]]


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
    changes: Changes = {}
    for path, row in rows.items():
        try:
            changes |= _of_inventory(path, row, problems) if identity_in(row) else _of_manifest(path, row, files)
        except NoSuchRecording as error:
            problems.append(f"{file.name}: {error}")
    if any(row.language for row in rows.values()):
        problems.append(f"{file.name}: languages were left as they are. Set them in a manifest beside the files.")
    return Applied(set_details(changes, author), problems)


def _of_manifest(path: str, row: Metadata, files: "_Files") -> Changes:
    if len(originals := files.ending_with(path)) != 1:
        raise NoSuchRecording(
            f"several files are called {path}. Give more of its path." if originals else f"no file is called {path}."
        )
    recordings = list(Recording.objects.filter(original__in=originals))
    row = row if len(recordings) == 1 else replace(row, title="")
    return {recording: _differences(recording, row) for recording in recordings}


def _of_inventory(path: str, row: Metadata, problems: list[str]) -> Changes:
    """A cell that is as it was listed must not take back what somebody has edited since."""
    recording_id, last_edit = identity_in(row) or ("", 0)
    if not (recording := recording_by_id(recording_id)):
        raise NoSuchRecording(f"the recording of {path} is not in the archive.")
    since = recording.edits.filter(kind=Edit.Kind.METADATA, undone=False, id__gt=last_edit).order_by("-id")
    listed = dict(since.values_list("field", "was"))
    wanted = _differences(recording, row)
    # A column of the user's own, such as "Year", is read as one of ours where ours is empty.
    wanted = {
        name: value for name, value in wanted.items() if name not in DETAILS or value not in recording.extra.values()
    }
    for name in [name for name, value in wanted.items() if listed.get(name) == value]:
        del wanted[name]
        problems.append(
            f"The {name} of {recording.name} was edited after the inventory was made, and is left as it is."
        )
    return {recording: wanted}


def _differences(recording: Recording, row: Metadata) -> dict[str, str]:
    # An unreadable date is among the extra fields, and has been reported.
    extra = {name: value for name, value in stated(row).extra.items() if name.casefold() not in DETAILS}
    if len(recording.date) == 7 and row.date[2:] == recording.date[2:]:  # Excel writes 1925-03 as Mar-25
        row, extra = (
            replace(row, date=""),
            {name: value for name, value in extra.items() if not name.endswith(" as written")},
        )
    given = {name: getattr(row, name) for name in DETAILS} | extra
    return {
        name: value for name, value in given.items() if value and not _is_rewriting(value, detail_of(recording, name))
    }


def _is_rewriting(cell: str, value: str) -> bool:
    """Whether the cell is the value as we export it, or as a spreadsheet saves a number: 007 as 7, or with an E+15."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value) and re.fullmatch(r"[0-9]+([.,][0-9]+)?(E\+[0-9]{1,3})?", cell):
        return isclose(float(cell.replace(",", ".")), float(value), rel_tol=1e-5 if "E" in cell else 0)
    return cell in (value, as_cell(value))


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
