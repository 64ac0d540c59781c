"""What is not read is left out in silence if it is a system's own, and otherwise gets advice that fits."""

import pytest

from ingest.intake.files import files_in
from ingest.intake.watcher import Watcher
from ingest.models import Phase
from ingest.queue import jobs
from tests.bulletins import captioned, work


def test_a_system_s_own_folders_and_files_are_left_out(tmp_path):
    for folder in ("@eaDir/a.mp4", "#recycle", "#snapshot/GMT-1", "$Recycle.Bin/S-1", "shows/@Recycle", "#1 hits"):
        (tmp_path / folder).mkdir(parents=True)
        captioned(tmp_path / folder / "a.srt")
    for name in ("Thumbs.db", "~$draft.docx"):
        (tmp_path / name).write_bytes(b"x")
    assert list(files_in(tmp_path)) == [tmp_path / "#1 hits" / "a.srt"]
    assert list(files_in(tmp_path / "#recycle")) == [tmp_path / "#recycle" / "a.srt"]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("tapes.zip", b"PK\5\6" + bytes(18), "Unpack it"),
        ("notes.rtf", b"{\\rtf1 Notes}", "Save it as .docx"),
        ("cut.xml", b"<xmeml/>", "neither TTML nor"),
        ("talk.json", b'{"text": "The ferry left."}', "a transcript with no times"),
        ("settings.json", b'{"volume": 3}', "neither a transcript nor a manifest"),
    ],
)
def test_a_folder_and_an_upload_give_the_same_advice(archive, tmp_path, client, name, content, advice):
    (folder := tmp_path / "watched").mkdir()
    (folder / name).write_bytes(content)
    (problem,) = Watcher(folder, settle=0).scan().problems
    answer = client.post(f"/api/uploads?name={name}", content, "application/octet-stream")
    work(Phase.READ)
    refusal = answer.text if answer.status_code == 400 else jobs.failures().get().error
    assert all(name in text and advice in text for text in (problem, refusal))
