"""An archive may take a timed transcript in place of recognition."""

import numpy as np
import pytest

from ingest.models import Phase
from ingest.upgrades import Upgrade
from library import results
from library.models import Recording
from library.removal import reject_captions
from studio.synthetic_media import Audio, write_media
from tests.bulletins import FERRY, captioned, ingested, spoken, work
from tests.ingest.test_pairing import SEARCHABLE, found

pytestmark = pytest.mark.usefixtures("archive", "skipping")


@pytest.fixture
def skipping(settings):
    settings.SKIP_RECOGNITION = True


def test_all_but_recognition_is_done_and_a_script_still_joins(tmp_path, settings):
    settings.SPEECH_MODEL = str(tmp_path / "no such model")
    (tmp_path / "news.txt").write_text(FERRY)
    media = ingested(spoken(tmp_path / "news.mp4"), captioned(tmp_path / "news.srt"), tmp_path / "news.txt")
    assert found("ferry") == ["news.mp4"] and results.SPEECH.of(media) is None
    assert len(results.PICTURES.of(media).shots) == 2 and results.TURNS.of(media) and media.stories.get().title
    assert not Upgrade(speech=True).checksums


def test_a_transcript_that_arrives_while_its_media_waits_still_saves_the_work(tmp_path):
    media = ingested(spoken(tmp_path / "news.flac"), phases=[Phase.READ])
    ingested(captioned(tmp_path / "news.srt"), phases=SEARCHABLE)
    assert found("ferry") == ["news.flac"] and results.SPEECH.of(media) is None


@pytest.mark.parametrize("fault", ["none", "untimed", "part", "language"])
def test_media_is_recognised_without_a_transcript_that_fits(tmp_path, fault):
    path = spoken(tmp_path / "news.flac")
    if fault == "part":
        write_media(path, Audio(np.zeros(200 * 16_000, np.float32), "flac"))
    if fault == "untimed":
        (tmp_path / "news.txt").write_text(FERRY)
    elif fault != "none":
        captioned(tmp_path / "news.srt")
    media = ingested(path, phases=SEARCHABLE, language="es" if fault == "language" else "")
    assert results.SPEECH.of(media) is not None


@pytest.mark.parametrize("way", ["asked", "switched off", "rejected"])
def test_what_was_skipped_can_be_recognised_later(tmp_path, settings, client, way):
    captioned(tmp_path / "news.srt")
    media = ingested(spoken(tmp_path / "news.flac"), phases=SEARCHABLE)
    if way == "asked":
        client.post(f"/api/recordings/{media.id}/analysis", {}, "application/json")
    elif way == "rejected":
        reject_captions(media.sidecars().get())
        ingested(tmp_path / "news.flac", phases=SEARCHABLE)
    else:
        settings.SKIP_RECOGNITION = False
        Upgrade(speech=True).queue()
    work()
    assert results.SPEECH.of(media).words and not Recording.objects.get().approximate
