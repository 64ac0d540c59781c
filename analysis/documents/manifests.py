"""Manifests: CSV, TSV or JSON files that describe the files in and below their folder, a row each."""

import json
import os
import posixpath
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

from analysis.documents.dates import day_comes_first
from analysis.documents.listings import FOLDERS_KEPT, listing_of
from analysis.documents.metadata import Metadata, column_of, from_fields, merge_metadata, plain_name
from analysis.documents.plain_text import UnreadableText, read_text
from analysis.documents.stamps import file_stamp, settled_stamp
from analysis.documents.tables import Row, delimited_rows, fields_of, load_json, without_fence

MANIFEST_SUFFIXES = frozenset({".csv", ".tsv", ".json"})
_PATH_COLUMNS = ("path", "relativepath", "filepath", "file", "filename", "folder")
_TELLING_NAMES = ("manifest", "metadata", "catalog", "inventory")
_WHOLE_FOLDER = "."
_FEW = 20


class NotManifest(UnreadableText):
    """A table that names no files."""


@dataclass(frozen=True)
class _Manifest:
    rows: dict[str, Metadata] = field(default_factory=dict)
    any_case: dict[str, Metadata] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    recognised: bool = True


def read_manifest(path: Path, problems: list[str] | None = None) -> dict[str, Metadata]:
    """Metadata by path, relative to the manifest's folder. A bad row or date is a problem, and the rest is read."""
    found: list[str] = []
    rows = _rows(path, found)
    day_first = day_comes_first(row.fields.get(column_of("date", row.fields), "") for row in rows)
    described: dict[str, Metadata] = {}
    for place, fields in rows:
        column = _path_column(fields)
        in_row: list[str] = []
        if not column:
            in_row.append("it names no file.")
        elif (relative := _relative(fields.pop(column), path.parent)) in described:
            in_row.append(f"{relative} is listed twice. Its first row is used.")
        else:
            described[relative] = from_fields(fields, in_row, day_first)
        found += [f"{place}: {problem}" for problem in in_row]
    if problems is not None:
        problems += [f"{path.name}, {problem}" for problem in found]
    return described


def is_manifest(path: Path) -> bool:
    """A table with a column of paths, or one that is named as a manifest would be."""
    return path.suffix.lower() in MANIFEST_SUFFIXES and _manifest(path).recognised


def is_path_column(name: str) -> bool:
    return plain_name(name) in _PATH_COLUMNS


def manifest_problems(path: Path) -> list[str]:
    """What could not be read in a manifest, and its rows that match no file."""
    manifest = _manifest(path)
    names = {_relative(str(found), path.parent).casefold() for found in path.parent.rglob("*")}
    names |= {posixpath.splitext(name)[0] for name in names} | {_WHOLE_FOLDER}
    missing = [relative for relative in manifest.rows if relative.casefold() not in names]
    unmatched = f"{path.name}: no file was found for {len(missing)} of its rows: {', '.join(missing[:3])}"
    return manifest.problems + [unmatched + ("…" if missing[3:] else ".")] * bool(missing)


def metadata_for(path: Path, root: Path) -> Metadata:
    """What the manifests from the file's own folder up to `root` say of it. Costs a few `stat` calls.

    Rows for the file come before rows for its folders, and nearer manifests before farther ones.
    """
    path, root = path.absolute(), root.absolute()
    folders = [folder for folder in path.parents if folder.is_relative_to(root)] or [path.parent]
    of_file, of_folders = [], []
    for folder in folders:
        relative = PurePosixPath(_relative(str(path), folder))
        for manifest in map(_manifest, _tables_in(folder)):
            of_file += _look_up(manifest, relative, relative.with_suffix(""))
            of_folders += _look_up(manifest, *relative.parents)
    return merge_metadata(*of_file, *of_folders)


def _look_up(manifest: _Manifest, *paths: PurePosixPath) -> list[Metadata]:
    found = (manifest.rows.get(name) or manifest.any_case.get(name.casefold()) for name in map(str, paths))
    return [metadata for metadata in found if metadata]


def _tables_in(folder: Path) -> list[Path]:
    """A folder may hold a JSON file for each download. Those are ruled out once, until the folder next settles."""
    names = listing_of(folder).ending_in(MANIFEST_SUFFIXES)
    ruled_out = _ruled_out(folder, settled_stamp(folder)) if len(names) > _FEW else set()
    tables = [folder / name for name in sorted(names - ruled_out) if not name.startswith((".", "~"))]
    ruled_out.update(path.name for path in tables if settled_stamp(path) and not is_manifest(path))
    return tables


@lru_cache(maxsize=FOLDERS_KEPT)
def _ruled_out(folder: Path, stamp: tuple[int, int] | None) -> set[str]:
    return set()


def _manifest(path: Path) -> _Manifest:
    return _cached_manifest(path, file_stamp(path))


@lru_cache(maxsize=16_384)
def _cached_manifest(path: Path, stamp: tuple[int, int]) -> _Manifest:
    problems: list[str] = []
    try:
        rows = read_manifest(path, problems)
    except UnreadableText as error:
        named_so = any(word in path.stem.casefold() for word in _TELLING_NAMES)
        damaged_table = path.suffix.lower() != ".json" and not isinstance(error, NotManifest)
        return _Manifest(problems=[str(error)], recognised=named_so or damaged_table)
    return _Manifest(rows, {name.casefold(): metadata for name, metadata in rows.items()}, problems)


def _rows(path: Path, problems: list[str]) -> list[Row]:
    text = without_fence(read_text(path, megabytes=200))
    if not text.strip():
        raise NotManifest(f"{path.name} is empty.")
    try:
        if path.suffix.lower() == ".json":
            rows = _json_rows(load_json(text))
        else:
            rows = delimited_rows(text, is_path_column, problems)
    except json.JSONDecodeError as error:
        raise UnreadableText(f"{path.name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise UnreadableText(f"{path.name} is nested too deeply.") from error
    except UnreadableText as error:
        raise UnreadableText(f"{path.name}, {error}") from error
    if rows is None:
        raise NotManifest(f'{path.name} has no "path" or "file" column. Give that name to its column of file names.')
    return rows


def _json_rows(loaded: Any) -> list[Row] | None:
    """Takes a list of records, such a list under one key, or records keyed by path."""
    if isinstance(loaded, list):
        records = [(number, record) for number, record in enumerate(loaded, 1) if isinstance(record, dict)]
        rows = [Row(f"entry {number}", fields_of(record)) for number, record in records]
        return rows if any(_path_column(row.fields) for row in rows) else None
    if not isinstance(loaded, dict):
        return None
    for holder in (loaded, *(value for value in loaded.values() if isinstance(value, dict))):
        if all(isinstance(value, dict) for value in holder.values()) and any({*".*/"} & {*key} for key in holder):
            return _json_rows([{**record, "path": key} for key, record in holder.items()])
    if len(loaded) > _FEW:  # a downloader's notes on one file, mostly technical
        return None
    lists = (value for value in (*loaded.values(), [loaded]) if isinstance(value, list))
    return next(filter(None, map(_json_rows, lists)), None)


def _path_column(fields: dict[str, str]) -> str:
    filled = {plain_name(column): column for column, value in fields.items() if value}
    return next((filled[name] for name in _PATH_COLUMNS if name in filled), "")


def _relative(written: str, folder: Path) -> str:
    """One spelling for a path, whichever system it was typed on."""
    if Path(written).is_absolute() and Path(written).is_relative_to(folder.absolute()):
        written = os.path.relpath(written, folder)
    tidy = " ".join(normalize("NFC", written).split()).replace("\\", "/")
    return posixpath.normpath(tidy.removesuffix("*").lstrip("/"))
