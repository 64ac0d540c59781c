from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.speech.coverage import drop_hallucinations, missed_speech, unrecognised_gaps
from analysis.speech.stitching import map_times, stitch_words
from analysis.speech.vad import FRAME_SAMPLES, FRAME_SECONDS
from analysis.speech.windows import SpeechWindow, speech_windows
from analysis.speech.word_timing import refine_word_times
from analysis.timeline import Transcript, Word
from studio.voices import SAMPLE_RATE, say, silence
from tests.analysis.speech.sounds import PASSAGE, REPORT, seconds_of, window_of


def drawn(pattern):
    """Returns a window with a second of speech for each # and of quiet for each other sign."""
    speech = np.array(
        [pattern[int(frame * FRAME_SECONDS)] == "#" for frame in range(int(len(pattern) / FRAME_SECONDS))]
    )
    frames = np.random.default_rng(0).normal(0, 0.1, (len(speech), FRAME_SAMPLES)).astype(np.float32) * speech[:, None]
    return SpeechWindow(frames, np.arange(len(speech)) * FRAME_SECONDS, speech.astype(float), speech, len(pattern))


def texts(words):
    return " ".join(word.text for word in words)


def test_windows_are_full_end_in_pauses_and_overlap_the_next():
    sound = np.tile(say(REPORT), 2)
    found = list(speech_windows([sound]))
    assert len(found) >= 3
    for window, following in pairwise(found):
        assert 23 <= window.without_overlap().duration < window.duration <= 30
        assert np.abs(sound[round(window.until * SAMPLE_RATE) :][:FRAME_SAMPLES]).max() < 0.03
        assert window.times[-window.overlap] == following.times[0] == window.until


def test_a_long_pause_is_left_out_and_times_still_map_to_the_recording():
    window = window_of(say(PASSAGE), silence(20), say(PASSAGE))
    length = seconds_of(say(PASSAGE))
    assert window.duration < 2 * length + 1.5
    assert window.to_recording_time(window.duration - 1, window.duration).end == pytest.approx(
        2 * length + 20, abs=0.05
    )


def test_a_word_never_stretches_over_a_pause_that_was_left_out():
    window = drawn("##")
    window.times[32:] += 20
    [word] = map_times(Transcript([Word("early", 0.7, 1.1)]), replace(window, until=22).to_recording_time).words
    assert (word.start, word.end) == (0.7, 0.9)


def test_speech_without_words_is_missed_and_shown_as_a_gap():
    window, words = drawn("##..###...##"), [Word("one", 0, 2), Word("two", 10, 12)]
    assert missed_speech(words, window) == [(2, 10)]
    assert unrecognised_gaps(words, window) == [pytest.approx((4, 7), abs=0.05)]
    assert unrecognised_gaps(words, drawn("##........##")) == []


def test_words_for_which_there_was_no_time_or_no_voice_are_dropped():
    squeezed = [Word("again", 1 + at / 50, 1.02 + at / 50) for at in range(6)]
    words = [Word("said", 0.2, 0.8), *squeezed, Word("too", 1.4, 1.9), Word("thanks", 3.0, 3.5, 0.3)]
    assert texts(drop_hallucinations(words, drawn("##..."))) == "said too"


def test_a_word_does_not_start_in_the_pause_before_it():
    [word] = refine_word_times([Word("late", 1.1, 3.4)], drawn("#..#"))
    assert word.start == pytest.approx(3, abs=0.07)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 6), st.floats(0, 2), st.sampled_from(["The", "end."])), max_size=30))
def test_fitted_words_are_in_order_and_inside_the_window_whatever_the_engine_said(timings):
    window = drawn("#.##.")
    words = refine_word_times([Word(text, start, start + length) for start, length, text in timings], window)
    assert len(words) == len(timings)
    assert all(0 <= word.start < word.end <= window.duration + 1e-6 for word in words)
    assert all(one.end <= following.start for one, following in pairwise(words))


@pytest.mark.parametrize(
    ("heard", "mended"),
    [
        ([("Embedded", 0.1), ("in", 0.5)], "embedded in"),
        ([("Bedded", 0.1), ("in", 0.5)], "embedded in"),
        ([("In", 0.5), ("it", 0.9)], "embedded in it"),
        ([("pellets", 0.0), ("embedded", 0.1)], "embedded"),
    ],
)
def test_the_window_before_mends_the_first_word(heard, mended):
    previous = [Word("pellets", -0.5, -0.05), Word("embedded", 0.1, 0.5), Word("in", 0.5, 0.9), Word("the", 0.9, 1)]
    assert texts(stitch_words(previous, [Word(text, start, start + 0.1, 0.7) for text, start in heard])) == mended


@pytest.mark.parametrize(
    ("last", "first", "mended"),
    [("groceries.", "they're", "They're"), ("U.S.", "troops", "troops"), ("Well.", "iPhones", "iPhones")],
)
def test_a_sentence_that_starts_with_a_window_has_its_capital(last, first, mended):
    assert texts(stitch_words([Word(last, -0.6, -0.3)], [Word(first, 0.2, 0.5)])) == mended
