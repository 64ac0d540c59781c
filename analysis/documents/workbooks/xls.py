"""Reads Excel's workbooks of 1997 to 2003."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import xlrd

from analysis.documents.workbooks.cells import EPOCH_OF_1904, SPREADSHEET_EPOCH, number_text
from analysis.documents.workbooks.sheets import Line, Merge, Sheet


def sheets_in(file: BinaryIO) -> Iterator[Sheet]:
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    with xlrd.open_workbook(file_contents=file.read(), logfile=io.StringIO(), **options) as book:
        for index in range(book.nsheets):
            worksheet = book.sheet_by_index(index)
            if not worksheet.visibility:
                merges = [Merge(top + 1, left, end, right - 1) for top, end, left, right in worksheet.merged_cells]
                yield Sheet(worksheet.name, _lines(worksheet, book), merges)
            book.unload_sheet(index)


def _lines(worksheet: Any, book: Any) -> Iterator[Line]:
    for number, cells in enumerate(worksheet.get_rows(), 1):
        yield Line(number, {column: _text(cell, book) for column, cell in enumerate(cells) if cell.value != ""})


def _text(cell: Any, book: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).upper()
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        stated = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        # The built-in formats of East Asian dates have a number and no text.
        number_format = stated or ("yyyy-mm-dd" if cell.ctype == xlrd.XL_CELL_DATE else "")
        return number_text(cell.value, number_format, EPOCH_OF_1904 if book.datemode else SPREADSHEET_EPOCH)
    return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else ""
