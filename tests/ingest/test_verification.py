import os
import shutil
from argparse import Namespace

import pytest
from django.conf import settings

from library import results
from library.models import Paragraph, Story
from newsreel.commands.upkeep import verify
from search import indexer, service
from search.results import SearchRequest
from tests.bulletins import captioned, ingested, spoken


@pytest.fixture
def checked(archive, capsys):
    def check(check_only=False):
        indexer.drain(wait=True)
        capsys.readouterr()
        failed = verify(Namespace(check_only=check_only))
        return failed, capsys.readouterr().out

    return check


def test_a_missing_or_changed_original_is_reported_and_one_merely_touched_is_not(checked, tmp_path):
    path = captioned(tmp_path / "news.srt")
    recording = ingested(path)
    os.utime(path, (1, 1))
    assert checked() == (False, "") and recording.original.path() == path
    path.write_text(path.read_text().replace("ferry", "fairy"))
    os.utime(path, (1, 1))
    assert checked() == (True, f"Problem: {path} has changed since it was taken in.\n")
    assert recording.original.path() is None
    path.unlink()
    assert "is missing" in checked()[1]


def test_missing_keyframes_and_a_missing_playable_copy_are_made_again(checked, tmp_path):
    recording = ingested(spoken(tmp_path / "news.ts"))
    for lost in (recording.folder / results.PLAYABLE.of(recording), next(recording.folder.glob("*.jpg"))):
        lost.unlink()
        assert checked(check_only=True)[0] and not lost.exists()
        failed, report = checked()
        assert not failed and report.startswith("Repaired: news.ts") and lost.is_file()
    assert checked() == (False, "")


def test_picture_search_comes_back_with_its_repaired_signatures(checked, tmp_path):
    recording = ingested(spoken(tmp_path / "news.ts"))
    keyframe = next(recording.folder.glob("*.jpg")).read_bytes()
    (recording.folder / "signatures.npz").write_text("damaged")
    indexer.rebuild()
    assert not service.pictures_like(keyframe)
    assert not checked()[0] and service.pictures_like(keyframe)


@pytest.mark.parametrize(
    "damage",
    [
        lambda: shutil.rmtree(settings.INDEX_FOLDER),
        lambda: Story.objects.update(fingerprint="changed behind the index's back"),
        lambda: Paragraph.objects.all().delete(),
        lambda: Story.objects.all().delete(),
    ],
    ids=["lost index", "index disagrees", "lost paragraphs", "lost stories"],
)
def test_stories_and_the_index_are_rebuilt(checked, tmp_path, capsys, damage):
    ingested(captioned(tmp_path / "news.srt"))
    indexer.drain(wait=True)
    damage()
    assert verify(Namespace(check_only=True))
    assert not checked()[0]
    assert checked() == (False, "") and service.search(SearchRequest("ferry")).total == 1
