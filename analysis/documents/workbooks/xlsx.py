"""Reads Excel's workbooks since 2007."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime
from typing import Any, BinaryIO

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from analysis.documents.workbooks.cells import date_text, number_text
from analysis.documents.workbooks.sheets import Line, Merge, Sheet

_ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-F]_")  # such as the carriage return of a pasted line break


class _Parser(WorkSheetParser):
    """The library's own rows are padded to the farthest cell, and say nothing of merges or uncalculated formulas."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
            cell["data_type"] = "f"
        return cell


def sheets_in(file: BinaryIO) -> Iterator[Sheet]:
    # It warns of styles and extensions that it could not write back.
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        if not book.worksheets:
            raise ValueError("The workbook has no sheets.")
        for worksheet in book.worksheets:
            if worksheet.sheet_state == "visible":
                sheet = Sheet(worksheet.title)
                sheet.lines = _lines(worksheet, sheet)
                yield sheet


def _lines(worksheet: Any, sheet: Sheet) -> Iterator[Line]:
    with worksheet._get_source() as source:
        parser = _Parser(source, worksheet._shared_strings, data_only=True)
        parser.parse_extensions = parser.parse_formatting = lambda element: None
        for number, cells in parser.parse():
            if any(cell["data_type"] == "f" for cell in cells):
                sheet.uncalculated.append(number)
            filled = (cell for cell in cells if cell["value"] is not None and cell["data_type"] != "e")
            yield Line(number, {cell["column"] - 1: _text(cell, worksheet) for cell in filled})
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.merges.append(Merge(merged.min_row, merged.min_col - 1, merged.max_row, merged.max_col - 1))


def _text(cell: dict[str, Any], worksheet: Any) -> str:
    value = cell["value"]
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        number_format = ReadOnlyCell(worksheet, **cell).number_format if cell["style_id"] else ""
        return number_text(value, number_format, worksheet.parent.epoch)
    if isinstance(value, date):
        return date_text(datetime.fromisoformat(value.isoformat()))
    return _ESCAPED_CONTROL.sub("", str(value))
