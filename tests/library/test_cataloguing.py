import pytest

from ingest.models import Phase
from library.edits import details
from library.edits.cataloguing import apply_catalogue
from library.exports import csv_text
from library.inventory import inventory
from library.models import Recording
from tests.bulletins import BAKERY, FERRY, captioned, ingested


@pytest.fixture
def catalogue(archive, tmp_path):
    for folder, name, said in (("a", "one.srt", FERRY), ("b", "one.srt", BAKERY), ("b", "two.srt", "It rained.")):
        (tmp_path / folder).mkdir(exist_ok=True)
        ingested(captioned(tmp_path / folder / name, said), phases=[Phase.READ])

    def apply(table):
        (tmp_path / "list.csv").write_text(table)
        return apply_catalogue(tmp_path / "list.csv")

    return apply


def test_a_row_finds_its_file_by_the_end_of_its_path(catalogue):
    applied = catalogue("File;Channel;Shelf\nTWO;HTV;7\n..\\b\\one.srt;KXYZ;\n")
    assert (str(applied), applied.problems) == ("Changed 3 details of 2 recordings.", [])
    listed = Recording.objects.order_by("source").values_list("source", "extra")
    assert list(listed) == [("", {}), ("HTV", {"Shelf": "7"}), ("KXYZ", {})]


def test_rows_that_fit_several_files_or_none_are_named_and_the_rest_is_applied(catalogue):
    applied = catalogue("path,source\none.srt,A\nthree.srt,B\ntwo.srt,C\n")
    assert "several files are called one.srt" in applied.problems[0] and "three.srt" in applied.problems[1]
    assert Recording.objects.exclude(source="").get().source == "C"


def listed():
    return csv_text(inventory(Recording.objects.order_by("name", "id")))


def test_an_old_inventory_takes_back_no_later_edit(catalogue):
    catalogue("path,source\ntwo.srt,HTV\n")
    old = listed()
    details.set_detail(Recording.objects.get(name="two.srt"), "source", "HTV", "KXYZ")
    assert "edited after" in catalogue(old).problems[0] and Recording.objects.filter(source="KXYZ").exists()


def test_what_a_spreadsheet_only_rewrites_or_cannot_say_changes_nothing(catalogue):
    catalogue("path,date,tape,barcode,Series\ntwo.srt,1925-03,007,1234567890123456,\n")
    details.set_detail(Recording.objects.get(name="two.srt"), "Series", "", "B")
    saved = listed().replace(",007,", ",7,").replace("1234567890123456", "1.23457E+15").replace("file ", "FILE ")
    assert catalogue(saved.replace("1925-03", "Mar-25")).edits == []
    unreadable = catalogue(saved.replace("1925-03", "1/5/2016").replace(",7,", ",8,"))
    assert [edit.value for edit in unreadable.edits] == ["8"] and "line 4" in unreadable.problems[0]
