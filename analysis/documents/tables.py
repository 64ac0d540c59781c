"""Reads rows of named text fields from CSV, TSV and JSON, as spreadsheets and scripts save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from analysis.documents.plain_text import UnreadableText, printable

DELIMITERS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20


class Row(NamedTuple):
    place: str  # for messages: "line 3"
    fields: dict[str, str]


def fields_of(record: Mapping[str, Any]) -> dict[str, str]:
    return {_as_text(name): _as_text(value) for name, value in record.items()}


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {text}" for name, text in fields_of(value).items())
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    return " ".join(printable(str(value)).split())


def without_fence(text: str) -> str:
    """Removes the lines of backticks around data that was copied from a chat or a wiki."""
    return re.sub(r"(?m)^```\w*[ \t]*$", "", text)


def load_json(text: str) -> Any:
    """Parses JSON with numbers as written, so that an id of 1.10 is not 1.1. Halves of surrogate pairs become `?`."""
    try:
        loaded = json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
        if "\\ud" in text or "\\uD" in text:
            return json.loads(json.dumps(loaded, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, 0) from None
    return loaded


def delimited_rows(text: str, is_key: Callable[[str], bool], problems: list[str]) -> list[Row] | None:
    """Returns the rows under the first one that names a key column, or None if no row does."""
    headers = [
        (-len(cells), number, delimiter)
        for delimiter in DELIMITERS
        for number, cells in islice(_records(text[:50_000], delimiter, strict=False), MAX_ROWS_ABOVE_HEADER)
        if any(map(is_key, cells))
    ]
    if not headers:
        return None
    _, header_line, delimiter = min(headers)
    records = (record for record in _records(text, delimiter, strict=True) if record[0] >= header_line)
    header = next(records)[1]
    names = [
        name if name and name not in header[:at] else f"{name or 'column'} {at + 1}" for at, name in enumerate(header)
    ]
    rows = []
    for number, cells in records:
        if any(cells[len(names) :]):
            problems.append(f'line {number}: it has more cells than the header. Put quotes round a "{delimiter}".')
        elif cells != header:
            rows.append(Row(f"line {number}", dict(zip_longest(names, cells[: len(names)], fillvalue=""))))
    return rows


def _records(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(f"{text}\n\0"), delimiter=delimiter, skipinitialspace=True)
    first_line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\n\0"):  # the cell has swallowed the line that we added
                raise csv.Error("a quotation mark is never closed")
            if any(tidy := [_as_text(cell) for cell in cells]):
                yield first_line, tidy
            first_line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise UnreadableText(f"line {first_line}: {error}.") from error
