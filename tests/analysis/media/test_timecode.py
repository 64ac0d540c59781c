import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.media.info import MediaInfo
from analysis.media.timecode import Timecode

NTSC = 30000 / 1001


@pytest.mark.parametrize(
    ("rate", "first", "seconds", "label"),
    [
        (25, "10:00:00:00", 61.48, "10:01:01:12"),
        (25, "23:59:59:00", 2, "00:00:01:00"),
        (NTSC, "00:00:59;29", 1 / NTSC, "00:01:00;02"),
        (NTSC, "00:09:59;29", 1 / NTSC, "00:10:00;00"),
        (NTSC, "01:00:00;00", 3600, "02:00:00;00"),
        (NTSC, "00:00:00:00", 3603.6, "01:00:00:00"),
        (NTSC, "", 600, "00:10:00;00"),
        (2 * NTSC, "00:00:59;59", 0.017, "00:01:00;04"),
        (24000 / 1001, "", 1.001, "00:00:01:00"),
        (30, "not a timecode", 60, "00:01:00:00"),
        (0, "", 1.2, "00:00:01:05"),
    ],
)
def test_a_moment_is_labelled_in_the_sources_timecode(rate, first, seconds, label):
    assert Timecode.of(MediaInfo("video", "mxf", frame_rate=rate, timecode=first)).at(seconds) == label


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([Timecode(25), Timecode(NTSC, True), Timecode(2 * NTSC, True)]), st.integers(0, 2_000_000))
def test_labels_rise_and_lead_back_to_their_frame(timecode, number):
    assert timecode.number_of(timecode.label_of(number)) == number
    assert timecode.label_of(number) < timecode.label_of(number + 1)
    assert timecode.frame_at(round(number / timecode.rate, 3)) == number
