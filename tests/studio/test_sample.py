import numpy as np
from pytest import approx

from analysis.media.audio import SAMPLE_RATE, decode_audio
from analysis.media.frames import decode_frames
from analysis.media.playable import make_playable
from analysis.media.probe import probe
from studio.sample.render import still
from studio.sample.running_order import DURATION, INVENTED_NAMES, SAMPLE, STORIES


def test_the_sample_is_small_and_plays_as_it_is(tmp_path):
    info = probe(SAMPLE)
    assert SAMPLE.stat().st_size < 3_000_000
    assert info.duration == approx(DURATION, abs=0.05)
    assert make_playable(SAMPLE, info, tmp_path) is None


def test_the_committed_sample_matches_its_script():
    info = probe(SAMPLE)
    track = np.concatenate(list(decode_audio(SAMPLE, info)))
    for story in STORIES.values():
        for line in story.lines:
            at, frame = next(decode_frames(SAMPLE, info, start=line.start + 1))
            drawn = np.asarray(still(story, line, at, track), float)
            assert np.abs(frame.to_ndarray(format="rgb24") - drawn).mean() < 5, line
            onset = np.argmax(np.abs(track[round(line.start * SAMPLE_RATE) :]) > 0.05) / SAMPLE_RATE
            assert 0.15 < onset < 0.9, line
    assert all(any(name in story.text for story in STORIES.values()) for name in INVENTED_NAMES)
