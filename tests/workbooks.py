"""Writes rows as Excel and OpenDocument workbooks."""

from datetime import datetime, timedelta
from typing import NamedTuple
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import xlwt

KINDS = ("xlsx", "xls", "ods")


class Formatted(NamedTuple):
    """Excel stores the format of a value, and OpenDocument what that shows."""

    value: datetime | timedelta | float
    number_format: str
    shown: str


class Merged(NamedTuple):
    text: str
    down: int = 1
    across: int = 1


def workbook(path, *rows, hidden=(), **sheets):
    {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}[path.suffix](path, sheets or {"Sheet1": rows}, hidden)
    return path


def open_document(path, tables, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    styled = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("content.xml", f"<office:document-content {spaces}>{styled}{body}</office:document-content>")
    return path


def _cells(rows):
    return [(y, x, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell not in ("", None)]


def _xlsx(path, sheets, hidden):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for y, x, cell in _cells(rows):
            written = sheet.cell(y + 1, x + 1, cell[0] if isinstance(cell, tuple) else cell)
            if isinstance(cell, Formatted):
                written.number_format = cell.number_format
            elif isinstance(cell, Merged):
                sheet.merge_cells(None, y + 1, x + 1, y + cell.down, x + cell.across)
    book.save(path)


def _xls(path, sheets, hidden):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for y, x, cell in _cells(rows):
            if isinstance(cell, Formatted):
                value = cell.value / timedelta(days=1) if isinstance(cell.value, timedelta) else cell.value
                sheet.write(y, x, value, xlwt.easyxf(num_format_str=cell.number_format))
            elif isinstance(cell, Merged):
                sheet.write_merge(y, y + cell.down - 1, x, x + cell.across - 1, cell.text)
            else:
                sheet.write(y, x, cell)
    book.save(path)


def _ods(path, sheets, hidden):
    rest = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{"hidden" if name in hidden else "shown"}">'
        + "".join(f"<table:table-row>{''.join(map(_ods_cell, row))}</table:table-row>" for row in rows)
        + f"{rest}</table:table>"
        for name, rows in sheets.items()
    )
    style = '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
    open_document(path, tables, style)


def _ods_cell(cell):
    value, shown = (cell.value, cell.shown) if isinstance(cell, Formatted) else (cell, cell)
    if isinstance(cell, Merged):
        stated, shown = (
            f'table:number-rows-spanned="{cell.down}" table:number-columns-spanned="{cell.across}"',
            cell.text,
        )
    elif isinstance(value, datetime):
        stated = f'office:value-type="date" office:date-value="{value.isoformat()}"'
    elif isinstance(value, timedelta):
        minutes, seconds = divmod(int(value.total_seconds()), 60)
        stated = f'office:value-type="time" office:time-value="PT{minutes // 60}H{minutes % 60}M{seconds}S"'
    else:
        stated = "" if isinstance(value, str) else f'office:value-type="float" office:value="{value}"'
    paragraphs = "".join(f"<text:p>{escape(line)}</text:p>" for line in str(shown).splitlines())
    return f"<table:table-cell {stated}>{paragraphs}</table:table-cell>"
