"""Answers on the results page and in the API."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from filelock import FileLock
from playwright.sync_api import expect

from analysis.pretrained.catalogue import READER
from analysis.pretrained.store import models_folder
from analysis.text import reader
from search import service

WHEN = "When did the ferry leave the harbour?"


def test_the_api_cites_its_answer_and_takes_the_search_s_filters(bulletin, client):
    found = client.get("/api/ask", {"q": WHEN}).json()
    answer = found["answers"][0]
    assert (found["question"], answer["source"], answer["aired"]) == (WHEN, "HTV", "2016-01-05")
    assert "dawn" in answer["text"] and answer["text"] in answer["sentence"] and answer["doubtful_words"]
    assert answer["ref"] == bulletin.stories.first().ref and client.get(answer["link"]).status_code == 200
    filtered = client.get("/api/ask", {"q": WHEN, "source": "Other"}).json()
    assert filtered["answers"] == [] and "does not say" in filtered["notice"]
    assert client.get("/api/ask", {"q": WHEN, "since": "soon"}).status_code == 400


@pytest.mark.parametrize(
    ("parameters", "asks"),
    [
        ({"q": "when did the ferry leave source:HTV"}, True),
        ({"q": "ferry dawn"}, False),
        ({"q": WHEN, "page": 2}, False),
    ],
)
def test_only_the_first_page_of_a_question_loads_answers_and_it_does_not_wait(bulletin, client, parameters, asks):
    page = client.get("/search/", parameters).text
    assert ("/search/answers/" in page) == asks and "What the archive says" not in page


def test_the_archive_s_words_stay_text(bulletin, client):
    part = client.get("/search/answers/", {"q": "What is happening to ferry fares?"}).text
    assert "&lt;script" in part and "<script" not in part


def test_a_missing_reader_is_named_and_the_results_stay(bulletin, client, monkeypatch, tmp_path):
    service.warm_up()
    reader.reader.cache_clear()
    monkeypatch.setenv("NEWSREEL_MODELS", str(tmp_path))
    (supplied := models_folder() / READER.source.replace("/", "--")).mkdir()
    (supplied / "model.safetensors").write_text("cut short")
    part = client.get("/search/answers/", {"q": WHEN}, headers={"HX-Request": "true"})
    assert part.status_code == 409 and READER.source in part.text and "does not say" not in part.text
    assert "harbour" in client.get("/search/", {"q": WHEN}).text


def test_the_page_says_how_far_the_reader_s_download_has_got(bulletin, client, monkeypatch, tmp_path):
    monkeypatch.setenv("NEWSREEL_MODELS", str(tmp_path))
    (folder := tmp_path / "unfinished" / "reader").mkdir(parents=True)
    (folder / "download.json").write_text(json.dumps([READER.source, 500e6]))
    with FileLock(f"{folder}.lock"):
        part = client.get("/search/answers/", {"q": WHEN}).text
    assert "0 of 500 MB" in part and 'hx-get="/search/answers/?q=When' in part


def test_an_answer_comes_above_the_results_and_a_click_plays_it(bulletin, page):
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"/search/?q={WHEN.lower().rstrip('?')}")
    answer = page.locator("#answers .answer").first
    expect(answer.locator("mark")).to_contain_text("dawn", timeout=30_000)
    assert answer.bounding_box()["y"] < page.locator(".result").first.bounding_box()["y"]
    assert Axe().run(page, "#answers").response["violations"] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    answer.get_by_role("button", name="Quote").click()
    assert "left the harbour at dawn" in page.locator("#quote-dialog[open] textarea").input_value()
    page.keyboard.press("Escape")
    answer.get_by_role("link", name="Play").click()
    expect(page.locator("video")).to_have_js_property("paused", False, timeout=30_000)
