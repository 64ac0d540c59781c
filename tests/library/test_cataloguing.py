import pytest

from ingest.models import Phase
from library.cataloguing import apply_catalogue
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
