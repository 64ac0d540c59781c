import os
import shutil
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import override_settings
from PIL import Image

from analysis.documents.metadata import Metadata
from analysis.timeline import Origin, Passage, Pictures, Segment, Shot, Span, StoryKind, Transcript, Turn, Word
from analysis.vision.keyframes import keyframe_file
from ingest.models import Job, Phase
from ingest.queue import jobs
from library import results
from library.models import Recording
from library.publish import publish
from search import indexer
from studio.synthetic_media import Audio, Video, cards, tone, write_media
from studio.voices import say
from tests.bulletins import BAKERY, FERRY, captioned, embedded, ingested, stories_file, timed_words
from tests.names import add_name

SPOKEN_QUERY = "penguin in the fountain"


def saved_archive(folder, blocker, fill):
    """Fills an archive once, and puts its database aside for each test to start from."""
    home = folder / "home"
    home.mkdir()
    with blocker.unblock(), override_settings(HOME=home, INDEX_FOLDER=home / "index"):
        fill()
        indexer.drain(wait=True)
        with closing(sqlite3.connect(folder / "saved.sqlite3")) as saved:
            connection.connection.backup(saved)
        call_command("flush", interactive=False, verbosity=0)
    return folder


def restore(folder, home):
    shutil.copytree(folder / "home", home, dirs_exist_ok=True)
    connection.ensure_connection()
    with closing(sqlite3.connect(folder / "saved.sqlite3")) as saved:
        saved.backup(connection.connection)


def _write_bulletin(folder):
    video = write_media(
        folder / "evening.mp4", Video(cards(4, 4, 8, 4)), Audio(tone(20)), tags={"timecode": "10:00:00:00"}
    )
    recording = ingested(video, phases=[Phase.READ])
    words = [*timed_words(FERRY), *timed_words(BAKERY, 8.5), *timed_words("Buy ferry tickets today.", 17)]
    words[4] = words[4]._replace(origin=Origin.CAPTION)  # harbour
    words[6] = words[6]._replace(confidence=0.2)  # dawn.
    transcript = Transcript(
        words,
        "en",
        gaps=[Span(15.5, 15.9)],
        alternatives=[Word("arbour", 2.0, 2.4), Word("down.", 3.0, 3.4)],
        translation=[Passage("A translated sentence.", 8.5, 12)],
    )
    shots = [Shot(start, end, start + 1.0) for start, end in ((0, 4), (4, 8), (8, 16), (16, 20))]
    recording.folder.mkdir(parents=True)
    for shot in shots:
        Image.new("RGB", (160, 90), "teal").save(keyframe_file(recording.folder, shot.keyframe))
    results.TRANSCRIPT.save(recording, transcript)
    results.SEGMENTS.save(recording, [Segment(0, 8), Segment(8, 16), Segment(16, 20, StoryKind.COMMERCIAL)])
    results.TURNS.save(recording, [Turn(1, 0, 3.45), Turn(2, 3.5, 20)])
    results.PICTURES.save(recording, Pictures(shots))
    results.PLAYABLE.save(recording, "")
    results.METADATA.save(recording, Metadata("HTV", "Evening News", date="2016-01-05", extra={"shelf mark": "T/17"}))
    publish(recording)
    embedded(recording)
    add_name(recording.stories.first(), "Ada Okoro")
    article = {
        "id": "wire/1",
        "title": "<b>Ferry</b> fares",
        "text": "Ferry fares rise <script>.",
        "date": "2016-03-09",
    }
    others = stories_file(folder / "wire.jsonl", article), captioned(folder / "radio.srt", "Snow fell. Roads closed.")
    ingested(*others, phases=[Phase.READ])
    add_name(Recording.objects.get(kind="text").stories.get(), "Ada Okoro")
    Job.objects.update(state=Job.State.DONE)


@pytest.fixture(scope="session")
def saved_bulletin(django_db_setup, django_db_blocker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bulletin")
    return saved_archive(folder, django_db_blocker, lambda: _write_bulletin(folder))


@pytest.fixture
def bulletin(saved_bulletin, archive):
    """A video of three stories with a known analysis, in an archive that also has a text and some captions."""
    restore(saved_bulletin, archive)
    return Recording.objects.get(kind="video")


@pytest.fixture(scope="session")
def saved_sample(django_db_setup, django_db_blocker, tmp_path_factory):
    return saved_archive(tmp_path_factory.mktemp("sample"), django_db_blocker, lambda: ingested(settings.SAMPLE))


@pytest.fixture
def sample(saved_sample, archive):
    """The sample newscast, as the real pipeline left it."""
    restore(saved_sample, archive)
    assert not jobs.failures()
    return Recording.objects.get()


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="package")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def chromium(playwright, tmp_path_factory):
    quiet = np.zeros(8000, np.float32)
    speech = Audio(np.concatenate([quiet, say(SPOKEN_QUERY), *[quiet] * 8]), "pcm_s16le")
    voice = write_media(tmp_path_factory.mktemp("microphone") / "voice.wav", speech)
    flags = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={voice}%noloop",
        "--autoplay-policy=no-user-gesture-required",
    ]
    # Playwright's own Chromium is used where the system has none.
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture(scope="package")
def firefox(playwright):
    """The system's own Firefox, which Playwright drives through WebDriver BiDi."""
    program = shutil.which("firefox-esr")
    if not program and not os.environ.get("CI"):
        pytest.skip("needs firefox-esr")
    preferences = {
        "media.autoplay.default": 0,
        "dom.events.testing.asyncClipboard": True,
        "browser.sessionhistory.max_total_viewers": 0,  # Playwright waits for a load that a cached page never has
    }
    return playwright.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences)


@pytest.fixture
def browser(request):
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture
def site(archive):
    """The address of the server that `newsreel serve` runs."""
    from newsreel.server import bind_server

    server = bind_server(0)
    thread = threading.Thread(target=server.serve)
    thread.start()
    yield f"http://localhost:{server.bind_addr[1]}"
    server.stop()
    thread.join()


@pytest.fixture
def page(browser, site):
    """Every browser test also checks that the console stays clean, and that nothing loads from another host."""
    context = browser.new_context(base_url=site, viewport={"width": 1360, "height": 900})
    if browser.browser_type.name == "chromium":
        context.grant_permissions(["microphone", "clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.faults = []
    page.on("console", lambda line: line.type in ("error", "warning") and page.faults.append(line.text))
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith((site, "blob:", "data:")) or page.faults.append(sent.url))
    yield page
    context.close()
    # Firefox calls it an error to leave a page that is still importing. Chromium catches the broken imports.
    assert [fault for fault in page.faults if not fault.startswith("error loading dynamically imported")] == []
