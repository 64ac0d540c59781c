import numpy as np
import pytest

from analysis.timeline import Shot
from analysis.vision.screen_text import tracking
from analysis.vision.screen_text.classification import classify_text
from analysis.vision.screen_text.name_banners import split_name
from analysis.vision.screen_text.ocr import Box
from studio.synthetic_pictures import captioned, pan, scene


def read(seconds, *captions, moving=False, cuts=()):
    """A caption is its start, its end, and arguments for `captioned`, or a function of the time that gives them."""
    reader = tracking.TextTracker()
    for number, ground in enumerate(pan(1, seconds * 2, 9) if moving else [scene(1)] * seconds * 2):
        time, picture = number / 2, ground
        for start, end, *what in captions:
            if start <= time < end:
                picture = captioned(picture, *(what[0](time) if callable(what[0]) else what))
        reader.feed(time, lambda _, picture=picture: np.ascontiguousarray(picture[..., ::-1]))
    shots = [Shot(start, end) for start, end in zip([0, *cuts], [*cuts, seconds], strict=True)]
    return [
        (text.role, text.text, round(text.start), round(text.end))
        for text in classify_text(reader.finish(seconds), shots)
    ]


def test_a_banner_that_changes_inside_a_shot_is_caught_and_each_is_read_once(monkeypatch):
    readings, read_line = [], tracking.read_line
    monkeypatch.setattr(tracking, "read_line", lambda line: readings.append(line) or read_line(line))
    assert read(20, (2, 9, "FERRY STRIKE ENDS AT LAST", 0.08, 0.82), (9, 18, "STORM CLOSES SCHOOLS", 0.08, 0.82)) == [
        ("headline", "FERRY STRIKE ENDS AT LAST", 2, 9),
        ("headline", "STORM CLOSES SCHOOLS", 9, 18),
    ]
    assert len(readings) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [("5 HURT IN HARBOUR FIRE", "6 HURT IN HARBOUR FIRE"), ("ENVOY ARRIVES IN IRAN", "ENVOY ARRIVES IN IRAQ")],
)
def test_one_changed_character_makes_a_new_banner(first, second):
    assert read(12, (0, 6, first, 0.08, 0.82), (6, 12, second, 0.08, 0.82)) == [
        ("headline", first, 0, 6),
        ("headline", second, 6, 12),
    ]


def test_a_banner_of_two_lines_is_one_headline_and_its_label_is_not():
    label = 0, 8, "Economy", 0.08, 0.69, 0.05
    assert read(
        8, label, (0, 8, "Bank raises rates for the", 0.08, 0.78), (0, 8, "third time this year", 0.08, 0.87)
    ) == [
        ("other", "Economy", 0, 8),
        ("headline", "Bank raises rates for the third time this year", 0, 8),
    ]


def test_a_banner_typed_on_word_by_word_is_one_headline():
    words = ["COUNCIL", "VOTES", "ON", "NEW", "BRIDGE"]
    typed = 1, 10, lambda time: (" ".join(words[: 2 + int(time)]), 0.08, 0.82)
    assert read(10, typed) == [("headline", "COUNCIL VOTES ON NEW BRIDGE", 1, 10)]


def test_a_name_stands_apart_from_its_job_title():
    assert read(8, (1, 6, "Maria Okafor", 0.08, 0.78), (1, 6, "Harbour master", 0.08, 0.87, 0.05)) == [
        ("name", "Maria Okafor", 1, 6),
        ("other", "Harbour master", 1, 6),
    ]


def test_subtitles_over_a_moving_picture_are_never_headlines():
    said = ["THEY DID NOT GIVE UP", "UNTIL THE WORK IS DONE", "Thank you all for coming."]
    texts = read(
        12, *((4 * n, 4 * n + 4, text, 0.5, 0.85, 0.07, text.isupper()) for n, text in enumerate(said)), moving=True
    )
    assert texts == [("other", text, 4 * n, 4 * n + 4) for n, text in enumerate(said)]


def test_logos_watermarks_clocks_and_a_scrolling_ticker_are_left_out():
    assert read(
        12,
        (0, 12, "WKRT", 0.85, 0.08),
        (0, 12, "LIVE", 0.06, 0.08),
        (0, 12, "PREVIEW COPY", 0.5, 0.4, 0.08, False),
        (0, 12, "www.example.org", 0.35, 0.2, 0.05),
        (0, 12, lambda time: (f"10:42:{int(time):02} PM", 0.78, 0.7, 0.05)),
        (0, 12, lambda time: ("SHARES FALL AS OIL RISES * TALKS RESUME * " * 4, -time / 7, 0.95, 0.05)),
        (2, 10, "FERRY STRIKE ENDS", 0.08, 0.82),
        cuts=(4, 8),
    ) == [("headline", "FERRY STRIKE ENDS", 2, 10)]


def kept(*readings):
    """Each reading is a text, its top and the reader's confidence. All are on screen together."""
    found = [
        tracking.TextLine(text, 1, 7, Box(0.3, top, 0.6, top + 0.04), 0.03, False, sure) for text, top, sure in readings
    ]
    return [text.text for text in classify_text(found, [Shot(0, 30)])]


def test_of_a_lettered_backdrop_only_the_whole_slogan_is_kept():
    scraps = ("orld Health Summ", 0.1, 0.99), ("Health Summi", 0.2, 0.94), ("UMMIT", 0.3, 1.0), ("Xq Bnr", 0.4, 0.88)
    assert kept(*scraps, ("World Health Summit", 0.5, 0.99)) == ["World Health Summit"]


def test_short_texts_that_share_words_are_no_backdrop():
    texts = ["Democrats win Ohio", "Democrats win Iowa", "Democrats win Maine", "Democrats"]
    assert kept(*((text, 0.1 * place, 0.99) for place, text in enumerate(texts, 2))) == texts


def test_of_two_readings_of_one_line_the_surer_is_kept():
    assert kept(("The polls are now closcd", 0.4, 0.95), ("The polls are now closed", 0.4, 1.0)) == [
        "The polls are now closed"
    ]


def test_a_ticker_that_flips_is_left_out():
    items = ["Shares fall as oil rises", "Talks resume in the north", "Rovers sign a new keeper"]
    ticker = 0, 15, lambda time: (items[int(time // 5)], 0.08, 0.94, 0.05)
    assert read(15, ticker, (0, 15, "FERRY STRIKE ENDS", 0.08, 0.82)) == [("headline", "FERRY STRIKE ENDS", 0, 15)]


def test_the_programme_s_label_beside_changing_headlines_is_left_out():
    headlines = ["FERRY STRIKE ENDS", "STORM CLOSES SCHOOLS", "COMET SEEN AT DAWN"]
    banners = [(6 * n, 6 * n + 6, text, 0.3, 0.84) for n, text in enumerate(headlines)]
    assert [text for _, text, *_ in read(18, (0, 18, "Morning Report", 0.3, 0.74, 0.05), *banners)] == headlines


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("MIKE JOHNSON (R-LA) I SPEAKER OF THE HOUSE", ("MIKE JOHNSON", "(R-LA) | SPEAKER OF THE HOUSE")),
        ("Sen. Ghazala F. Hashmi", ("Ghazala F. Hashmi", "")),
        ("Ursula von der Leyen, Commission President", ("Ursula von der Leyen", "Commission President")),
        ("MAYOR RESCUES WOMAN", None),
        ("OBAMA VISITS CUBA", None),
        ("JOE BIDEN: WE STAND FIRM", None),
        ("Santa Monica", None),
    ],
)
def test_a_name_is_told_from_a_short_headline(line, parts):
    assert split_name(line) == parts
