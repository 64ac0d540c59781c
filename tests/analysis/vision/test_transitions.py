import weakref

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.vision.shots.segmenter import ShotSegmenter
from analysis.vision.shots.thumbnails import thumbnail
from studio.synthetic_media import cards
from studio.synthetic_pictures import captioned, dissolve, pan, scene

SIZE, RATE = (192, 108), 25
ONE, TWO, THREE = (scene(seed, SIZE) for seed in (1, 2, 3))
BLACK, WHITE = np.zeros_like(ONE), np.full_like(ONE, 255)


def shots_of(pictures, rate=RATE, kept=None):
    kept = {} if kept is None else kept
    cutter, number = ShotSegmenter(kept.__setitem__), -1
    for number, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
        cutter.feed(number / rate, thumbnail(frame), lambda _, picture=picture: picture)
    return cutter.finish((number + 1) / rate)


def changes(pictures, rate=RATE):
    return [(shot.start, shot.entry) for shot in shots_of(pictures, rate)[1:]]


def near(seconds):
    return pytest.approx(seconds, abs=0.3)


def test_a_cut_is_found_at_its_frame():
    assert changes([ONE] * 50 + [TWO] * 8 + [THREE] * 50) == [(2.0, "cut"), (2.32, "cut")]


def test_a_cut_between_plain_colours_is_found():
    assert changes(cards(2, 2, 2)) == [(2.0, "cut"), (4.0, "cut")]


def test_cuts_are_found_at_one_frame_a_second():
    assert changes([ONE, ONE, TWO, ONE, THREE], rate=1) == [(2, "cut"), (3, "cut"), (4, "cut")]


@pytest.mark.parametrize("count", [8, 25, 50])
def test_a_dissolve_is_one_change_and_gives_no_keyframe(count):
    kept = {}
    first, second = shots_of([ONE] * 50 + dissolve(ONE, TWO, count) + [TWO] * 50, kept=kept)
    assert (second.start, second.entry) == (near(2 + count / RATE / 2), "gradual")
    assert kept[first.keyframe] is ONE and kept[second.keyframe] is TWO and len(kept) == 2


def test_a_wipe_is_one_change():
    wipe = [np.hstack([TWO[:, :edge], ONE[:, edge:]]) for edge in range(8, 192, 8)]
    assert changes([ONE] * 50 + wipe + [TWO] * 50) == [(near(2.45), "gradual")]


def test_a_fade_through_black_is_one_change():
    fade = dissolve(ONE, BLACK, 12) + [BLACK] * 4 + dissolve(BLACK, TWO, 12)
    assert changes([ONE] * 50 + fade + [TWO] * 50) == [(near(2.55), "black")]


def test_two_black_frames_between_adverts_are_noticed():
    assert changes([ONE] * 50 + [BLACK] * 2 + [TWO] * 50) == [(near(2.05), "black")]


def test_lasting_black_is_a_shot_without_a_keyframe():
    _, black, last = shots_of([ONE] * 50 + [BLACK] * 75 + [TWO] * 50)
    assert (black.start, black.end, black.keyframe, last.entry) == (2, 5, None, "black")


@pytest.mark.parametrize("length", [1, 3])
def test_a_flash_is_no_change_and_no_keyframe(length):
    kept = {}
    assert len(shots_of([ONE] * 50 + dissolve(ONE, WHITE, 3)[-1:] * length + [ONE] * 50, kept=kept)) == 1
    assert [picture is ONE for picture in kept.values()] == [True]


def test_a_ticker_and_a_new_banner_are_no_change():
    banner = captioned(ONE, "A NEW HEADLINE COMES UP", 0.05, 0.8, 0.1)
    ticker = "SHARES FALL AS OIL RISES * " * 9
    assert not changes(captioned(ONE if n < 50 else banner, ticker, -n / 100, 0.95) for n in range(100))


def test_a_pan_is_one_shot_with_a_keyframe_for_each_view():
    kept = {}
    (shot,) = shots_of(pan(4, 250, 2, SIZE), kept=kept)
    assert 2 <= len(kept) <= 5 and shot.keyframe in kept


def test_the_keyframe_is_in_focus():
    kept, soft = {}, scene(1, SIZE).copy()
    soft[:, 2:] = soft[:, 2:] // 3 + soft[:, 1:-1] // 3 + soft[:, :-2] // 3
    (shot,) = shots_of([soft] * 60 + [ONE] * 25 + [soft] * 60, kept=kept)
    assert kept[shot.keyframe] is ONE


def test_a_static_shot_of_minutes_is_one_shot_with_one_keyframe():
    kept = {}
    assert len(shots_of([ONE] * 600, rate=2, kept=kept)) == len(kept) == 1


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 40), st.integers(0, 20)), min_size=1, max_size=8))
def test_shots_cover_any_edit_in_order_and_hold_their_keyframes(edit):
    pictures, kept = [], {}
    for choice, count, blended in edit:
        picture = [ONE, TWO, THREE, BLACK, WHITE][choice]
        pictures += (dissolve(pictures[-1], picture, blended) if pictures else []) + [picture] * count
    shots = shots_of(pictures, 15, kept)
    assert [shot.start for shot in shots] + [len(pictures) / 15] == [0] + [shot.end for shot in shots]
    for shot in shots:
        assert shot.start < shot.end
        assert shot.keyframe is None or (shot.start <= shot.keyframe < shot.end and shot.keyframe in kept)


def test_frames_are_let_go_as_a_recording_goes_on():
    cutter, held = ShotSegmenter(lambda *_: None), weakref.WeakSet()
    small = [thumbnail(av.VideoFrame.from_ndarray(picture, "rgb24")) for picture in (ONE, TWO)]
    for number in range(3000):
        held.add(picture := lambda _: ONE)
        cutter.feed(number / 10, small[number // 700 % 2], picture)
        assert len(held) < 40
