from playwright.sync_api import expect

from ingest.models import Phase
from library.models import Recording
from tests.bulletins import captioned, work


def test_a_manifest_that_is_chosen_with_its_files_describes_them(page, tmp_path):
    (manifest := tmp_path / "a manifest.csv").write_text("file;source\nnews.srt;Harbour Radio\n")
    page.goto("/activity/")
    page.set_input_files("#dropzone input[type=file]", [manifest, captioned(tmp_path / "news.srt")])
    expect(page.locator("#uploads")).to_contain_text("It describes 1 file.")
    work(Phase.READ)
    assert Recording.objects.get().source == "Harbour Radio"
