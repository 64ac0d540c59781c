"""A workbook says what its CSV would, and more exactly where a cell is a date."""

import re
from datetime import datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.documents.manifests import is_manifest, manifest_problems, metadata_for, read_manifest
from analysis.documents.metadata import Metadata
from analysis.documents.plain_text import UnreadableText
from analysis.documents.workbooks import read
from analysis.documents.workbooks.cells import EPOCH_OF_1904, SPREADSHEET_EPOCH, number_text
from tests.workbooks import KINDS, Formatted, Merged, open_document, workbook


@pytest.fixture(params=KINDS)
def path(request, tmp_path):
    return tmp_path / f"tapes.{request.param}"


def described(path):
    problems = []
    return read_manifest(path, problems), problems


def rewritten(path, part, change):
    with ZipFile(path) as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        for name, text in (parts | {part: change(parts[part])}).items():
            package.writestr(name, text)
    return path


def test_dates_times_and_numbers_are_read_as_what_they_stand_for(path):
    day, evening = Formatted(datetime(1998, 2, 1), "dd/mm/yy", "01/02/98"), timedelta(hours=18.5)
    workbook(
        path,
        ["File", "Date", "Time", "Length"],
        [
            1001,
            day,
            Formatted(evening, "h:mm AM/PM", "6:30 PM"),
            Formatted(timedelta(hours=25), "[h]:mm:ss", "25:00:00"),
        ],
        [Formatted(42, "0000", "0042"), Formatted(datetime(1987, 6, 1), "mmm-yy", "Jun-87")],
        [Formatted(7, '"reel_"000', "reel_007"), 1969, "", Formatted(1234.5, "#,##0", "1,235")],
        [201605111603, Formatted(datetime(2016, 5, 11, 16, 3), "m/d/yy h:mm", "5/11/16 16:03")],
    )
    assert described(path) == (
        {
            "1001": Metadata(date="1998-02-01T18:30:00", extra={"Length": "25:00:00"}),
            "0042": Metadata(date="1987-06"),
            "reel_007": Metadata(date="1969", extra={"Length": "1234.5"}),
            "201605111603": Metadata(date="2016-05-11T16:03:00"),
        },
        [],
    )
    assert metadata_for(path.with_name("0042.mxf"), path.parent).date == "1987-06"


def test_a_year_that_the_spreadsheet_added_unseen_is_not_believed(path):
    rows, (problem,) = described(
        workbook(path, ["File", "Date"], ["a", Formatted(datetime(2024, 6, 14), "d-mmm", "14-Jun")])
    )
    assert rows["a"].date == "" and 'row 2: "14 June" is not a date' in problem


def test_headings_and_empty_rows_are_passed_over_and_a_merged_cell_holds_for_its_rows(path):
    workbook(
        path,
        ["Files"],
        [],
        ["", "File", "Station", "Title"],
        ["", "a.mp4", Merged("HTV", down=2), "High\nwater"],
        ["", "b.mp4\nc.mp4"],
        ["", Merged("The sixties", across=3)],
        ["", "d.mp4"],
    )
    rows = {"a.mp4": Metadata("HTV", title="High water"), "b.mp4": Metadata("HTV"), "c.mp4": Metadata("HTV")}
    assert described(path) == (rows | {"d.mp4": Metadata()}, [])


def test_every_visible_sheet_that_names_files_counts(path):
    sheets = {
        "Help": [["File", "its name"], ["Title", "as announced"]],
        "Costs": [["Item", "Price"], ["tape", 4]],
        "Video": [["File", "Title"], ["a.mp4", "Gale"]],
        "Rights": [["File", "Owner", "Title"], ["a.mp4", "HTV", "Storm"], ["b.mp3", "BBC"]],
        "Old": [["File", "Title"], ["c.mp4", "Draft"]],
    }
    rows, (problem,) = described(workbook(path, hidden=["Old"], **sheets))
    assert rows == {"a.mp4": Metadata(title="Gale", extra={"Owner": "HTV"}), "b.mp3": Metadata(extra={"Owner": "BBC"})}
    assert 'sheet "Rights", row 2: an earlier sheet gives a.mp4 another title' in problem


def test_a_formula_gives_its_saved_value_and_one_without_is_reported(tmp_path):
    path = workbook(tmp_path / "a.xlsx", ["File", "Title", "Source"], ["a", "=1", "#N/A"], ["b", "=2"])
    saved = '<c r="B2" t="str"><f>1</f><v>Gale_x000D_</v></c>'
    rewritten(path, "xl/worksheets/sheet2.xml", lambda xml: re.sub(r'<c r="B2".*?</c>', saved, xml))
    rows, (problem,) = described(path)
    assert rows == {"a": Metadata(title="Gale"), "b": Metadata()} and "row 3: formulas were saved without" in problem


def test_another_workbook_or_a_lock_on_one_is_no_manifest(path):
    assert not is_manifest(workbook(path, ["Item", "Price"], ["tape", 4]))
    (lock := path.with_name(f"~$catalogue{path.suffix}")).write_bytes(b"\x05owner" + bytes(150))
    assert not is_manifest(lock)


def test_text_that_was_exported_as_xls_is_read_as_text(tmp_path):
    (tmp_path / "export.xls").write_text("file\ttitle\na.mp4\tGale\n")
    assert read_manifest(tmp_path / "export.xls") == {"a.mp4": Metadata(title="Gale")}
    (tmp_path / "page.xls").write_text("<table><tr><td>file</td></tr></table>")
    assert "is HTML or XML" in manifest_problems(tmp_path / "page.xls")[0]


def test_a_damaged_workbook_is_a_problem_and_no_crash(path):
    whole = workbook(path, ["File"], ["a.mp4"]).read_bytes()
    path.write_bytes(whole[: len(whole) // 4])
    assert is_manifest(path) and "may be damaged, or have a password" in manifest_problems(path)[0]


def test_a_stray_cell_in_the_far_corner_costs_nothing(tmp_path):
    stray = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    path = workbook(tmp_path / "a.xlsx", ["File"], ["a.mp4"])
    rewritten(path, "xl/worksheets/sheet2.xml", lambda xml: xml.replace("</sheetData>", stray))
    assert described(path) == ({"a.mp4": Metadata()}, ["a.xlsx, row 1048576: it names no file."])


def test_cells_that_repeat_without_end_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MAX_CELLS", 20_000)
    cell = '<table:table-cell table:number-columns-repeated="999999999"><text:p>file</text:p></table:table-cell>'
    table = (
        f'<table:table><table:table-row table:number-rows-repeated="999999999">{cell}</table:table-row></table:table>'
    )
    with pytest.raises(UnreadableText, match="limit of 20,000 filled cells"):
        read_manifest(open_document(tmp_path / "a.ods", table))


def test_a_workbook_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(UnreadableText, match="unpacks to more than the limit"):
        read_manifest(open_document(tmp_path / "a.ods", " " * 2_000_000))


@settings(derandomize=True, deadline=None)
@given(st.datetimes(datetime(1904, 1, 2), datetime(2100, 1, 1)), st.sampled_from([SPREADSHEET_EPOCH, EPOCH_OF_1904]))
def test_a_day_number_is_its_moment_to_the_second(moment, epoch):
    moment = moment.replace(microsecond=0)
    assert datetime.fromisoformat(number_text((moment - epoch) / timedelta(days=1), "d/m/yy h:mm", epoch)) == moment


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.floats() | st.integers(0, 10**6), st.text('0#dmyhs[]"\\_*;%- .e', max_size=10))
def test_any_number_in_any_format_gives_text(number, number_format):
    assert number_text(number, number_format)
