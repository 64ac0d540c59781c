import json

import pytest
from playwright.sync_api import expect

from ingest.models import Phase
from library.edits import details
from library.models import Recording
from tests.bulletins import captioned, work
from tests.workbooks import workbook

NOTE = '"Went out" looks like dates'


def test_a_workbook_describes_the_files_that_are_sent_with_it_and_is_previewed_when_sent_alone(page, tmp_path):
    def sheet(source):
        return workbook(tmp_path / "a.xlsx", ["File", "Station", "Went out"], ["news.srt", source, "16 Oct 1987"])

    page.goto("/activity/")
    page.set_input_files("#dropzone input[type=file]", [sheet("HTV"), captioned(tmp_path / "news.srt")])
    expect(page.locator("#uploads")).to_contain_text("It describes 1 file.")
    expect(page.locator("#uploads")).to_contain_text(NOTE)
    work(Phase.READ)
    page.set_input_files("#dropzone input[type=file]", sheet("BBC"))
    expect(page.locator("#spreadsheet-dialog .notice")).to_contain_text(NOTE)
    assert Recording.objects.get().source == "HTV"
    with page.expect_response("**/api/catalogue?*"):
        page.get_by_role("button", name="Make these changes").click()
    assert Recording.objects.get().source == "BBC"


def test_a_download_is_sent_with_its_notes_and_without_its_by_products(page, tmp_path):
    (folder := tmp_path / "download").mkdir()
    captioned(folder / "a [b].en.srt")
    (folder / "a [b].info.json").write_text(json.dumps({"id": "b", "title": "Gale"}))
    for name in ("a [b].description", "a [b].webp"):
        (folder / name).write_text("x")
    page.goto("/activity/")
    page.set_input_files("#dropzone input[type=file]", list(folder.iterdir()))
    expect(page.locator("#uploads")).to_contain_text("It describes 1 file.")
    expect(page.locator("#uploads li")).to_have_count(2)
    work(Phase.READ)
    assert Recording.objects.get().title == "Gale"


def test_the_api_tells_a_workbook_without_its_name(bulletin, client, tmp_path):
    body = workbook(tmp_path / "a.ods", ["File", "Station", "Went out"], ["evening", "BBC", "16 Oct 1987"]).read_bytes()
    answer = client.post("/api/catalogue", body, "application/octet-stream").json()
    assert (answer["edits"], answer["problems"]) == (2, []) and NOTE in answer["notes"][0]


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ('https://example.org/?a=1&b="2"', 'href="https://example.org/?a=1&amp;b=&quot;2&quot;"'),
        ("javascript:alert(1)//https://example.org", None),
        ("file:///tapes/a.mp4", None),
    ],
)
def test_only_a_web_address_is_a_link(bulletin, client, address, link):
    details.set_detail(bulletin, "url", "", address)
    html = client.get(f"/r/{bulletin.id}/").content.decode()
    assert "<dt>URL</dt>" in html and (link in html if link else 'class="address"' not in html)
