"""Writes small Word, OpenDocument and PDF files."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import docx
import odfdo

Block = str | Sequence[Sequence[str]]
"""A block is a paragraph, or the rows of a table."""


def write_docx(path: Path, blocks: Sequence[Block]) -> Path:
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        table = document.add_table(0, len(block[0]))
        for row in block:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    document.save(str(path))
    return path


def write_odt(path: Path, blocks: Sequence[Block]) -> Path:
    document = odfdo.Document("text")
    document.body.clear()
    for block in blocks:
        if isinstance(block, str):
            document.body.append(odfdo.Paragraph(block))
            continue
        table = odfdo.Table("Table")
        table.set_values(block)
        document.body.append(table)
    document.save(path)
    return path


def write_pdf(path: Path, blocks: Sequence[Block]) -> Path:
    """Writes one page, on which each cell and each line of one is drawn by itself, as word processors do."""
    placed, y = [], 700
    for row in (row for block in blocks for row in ([[block]] if isinstance(block, str) else block)):
        for column, cell in enumerate(row):
            placed += [(72 + 90 * column, y - 14 * at, line) for at, line in enumerate(cell.split("\n"))]
        y -= 14 * max(cell.count("\n") for cell in row) + 28
    return write_pages(path, [placed])


def write_pages(path: Path, pages: Sequence[Sequence[tuple[int, int, str]]], trailer: str = "") -> Path:
    """Writes a PDF with these texts at these points from the left and the foot of each page."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for at, page in enumerate(pages):
        drawn = "".join(f"BT/F 11 Tf {x} {y} Td<{text.encode('cp1252').hex()}>Tj ET\n" for x, y, text in page)
        stream = zlib.compress(drawn.encode())
        objects.append(f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {5 + 2 * at} 0 R>>".encode())
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(stream), stream))
    data, table = b"%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF\n"
    path.write_bytes(data + (table + end).encode())
    return path


def with_part(path: Path, name: str, content: str) -> Path:
    """Replaces one part of a Word or OpenDocument package."""
    with zipfile.ZipFile(path) as package:
        parts = {each: package.read(each) for each in package.namelist()} | {name: content.encode()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for each, data in parts.items():
            package.writestr(each, data)
    return path


WRITERS = {"docx": write_docx, "odt": write_odt, "pdf": write_pdf}
