import json
from dataclasses import replace

import pytest

from analysis.documents.downloads import is_by_product
from analysis.documents.manifests import is_manifest, manifest_problems, metadata_for
from analysis.documents.metadata import Metadata, from_file

STEM = "Ep. 3： Gales [x7Kq2mP9aZ0]"
ADDRESS = "https://example.org/v/x7Kq2mP9aZ0"
INFO = {"id": "x7Kq2mP9aZ0", "title": "Ep. 3: Gales", "uploader": "Bay TV", "upload_date": "20210506"}


def saved(folder, stem=STEM, **more):
    (path := folder / f"{stem}.info.json").write_text(json.dumps(INFO | more))
    return path


@pytest.mark.parametrize("ending", [".mkv", ".f140.m4a", ".en-GB.vtt"])
def test_a_download_has_the_details_beside_it(tmp_path, ending):
    info = saved(tmp_path, webpage_url=ADDRESS, series="Coast", language="fr", filename="elsewhere.webm", channel=None)
    expected = Metadata("Bay TV", "Coast", "Ep. 3: Gales", "2021-05-06", extra={"url": ADDRESS})
    assert metadata_for(tmp_path / f"{STEM}{ending}", tmp_path) == expected
    assert metadata_for(tmp_path / f"{STEM}.part2.mp4", tmp_path) == Metadata()
    assert is_manifest(info) and not manifest_problems(info)


@pytest.mark.parametrize(
    ("stated", "date"),
    [
        ({"release_date": "20210507"}, "2021-05-07"),
        ({"upload_date": None, "timestamp": 1620343800}, "2021-05-06"),
        ({"release_timestamp": 1e30, "release_date": ["x"]}, "2021-05-06"),
        ({"upload_date": "NA", "epoch": 1620343800}, ""),
    ],
)
def test_it_is_dated_by_the_day_on_which_it_came_out(tmp_path, stated, date):
    saved(tmp_path, "a", **stated)
    assert metadata_for(tmp_path / "a.mp4", tmp_path).date == date


def test_a_manifest_outranks_it_but_for_a_folders_title_and_date(tmp_path):
    saved(tmp_path, "a"), saved(tmp_path, "b")
    (tmp_path / "list.csv").write_text("path,title,source,date\n.,Downloads,Web,2022\nb,Gales,,1987")
    assert metadata_for(tmp_path / "a.mp4", tmp_path) == Metadata("Web", title="Ep. 3: Gales", date="2021-05-06")
    assert metadata_for(tmp_path / "b.mp4", tmp_path) == Metadata("Web", title="Gales", date="1987")


def test_a_playlists_notes_describe_nothing_and_damaged_ones_are_reported(tmp_path):
    playlist = saved(tmp_path, "a", _type="playlist")
    assert is_manifest(playlist) and not manifest_problems(playlist)
    assert metadata_for(tmp_path / "a.mp4", tmp_path) == Metadata()
    (tmp_path / "b.info.json").write_text('{"id": ')
    assert "not valid JSON" in manifest_problems(tmp_path / "b.info.json")[0]


def test_only_a_picture_that_goes_with_a_download_is_a_by_product(tmp_path):
    saved(tmp_path), (tmp_path / "talk.mp4").touch()
    for name in (f"{STEM}.webp", f"{STEM}.12.jpg", "talk.jpg", "talk.description", "talk.live_chat.json"):
        assert is_by_product(tmp_path / name)
    assert not is_by_product(tmp_path / "portrait.jpg")


def test_the_artist_is_the_source_only_of_a_download():
    tags = {"title": "Ep. 3: Gales", "ARTIST": "Bay TV", "date": "20210506"}
    expected = Metadata("Bay TV", title="Ep. 3: Gales", date="2021-05-06")
    assert from_file(f"{STEM}.m4a", tags) == expected
    assert from_file("20210506 Gales.mkv", tags | {"PURL": ADDRESS}) == replace(expected, extra={"url": ADDRESS})
    assert from_file("Gales [unrestored].mp3", tags).source == ""
