"""Which tracks and channels are heard: every microphone of one programme, and nothing of another."""

import numpy as np
import pytest
from av.stream import Disposition
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.media.audio import SAMPLE_RATE, decode_audio
from analysis.media.automix import automix
from analysis.media.clips import render
from analysis.media.info import Signal
from analysis.media.notices import notices
from analysis.media.playable import make_playable
from analysis.media.probe import probe
from analysis.timeline import Span
from studio.synthetic_media import Audio, Video, beeps, cards, tone, write_media
from studio.voices import say, silence
from tests.bulletins import BAKERY, FERRY

SECONDS = 10
ASKING, ANSWERING = Span(0, 3), Span(4.5, 9)


def placed(speech, at=0.0, seconds=SECONDS):
    samples = silence(seconds)
    samples[round(at * SAMPLE_RATE) :][: len(speech)] = speech[: len(samples) - round(at * SAMPLE_RATE)]
    return samples / 2


@pytest.fixture(scope="module")
def question():
    return placed(say(BAKERY, "john"))


@pytest.fixture(scope="module")
def answer():
    return placed(say(FERRY), ANSWERING.start)


@pytest.fixture(scope="module")
def programmes():
    return np.resize(say(FERRY) / 2, SECONDS * SAMPLE_RATE), np.resize(say(BAKERY, "john") / 2, SECONDS * SAMPLE_RATE)


def pcm(samples, **options):
    return Audio(np.array(samples), "pcm_s16le", **options)


def bleed(voice):
    return 0.15 * np.roll(voice, 90) + 0.08 * np.roll(voice, 700)


def heard(path):
    return np.concatenate(list(decode_audio(path, probe(path))))


def share_of(voice, sound, span=(0, SECONDS)):
    """Returns the gain with which a voice is in the sound."""
    stretch = slice(*(round(at * SAMPLE_RATE) for at in span))
    return float(voice[stretch] @ sound[stretch] / (voice[stretch] @ voice[stretch]))


def test_both_microphones_of_a_camera_are_heard_at_full_level_everywhere(tmp_path, question, answer):
    interviewer, guest = question + bleed(answer), answer + bleed(question)
    tracks = [silence(SECONDS), interviewer, interviewer, guest, tone(SECONDS), *[silence(SECONDS)] * 3]
    path = write_media(
        tmp_path / "camera.mxf", Video(cards(SECONDS), "mpeg2video"), *(pcm(each, rate=48_000) for each in tracks)
    )
    info = probe(path)
    assert info.heard == [Signal(2), Signal(4)] and not notices(path.name, info)
    render([(path, Span(0, SECONDS))], tmp_path / "clip.m4a", audio_only=True)
    for sound in map(heard, (path, make_playable(path, info, tmp_path), tmp_path / "clip.m4a")):
        assert (share_of(question, sound, ASKING), share_of(answer, sound, ANSWERING)) == approx((1, 1), abs=0.15)


def test_a_question_between_the_excerpts_is_heard_and_line_up_tone_is_not(tmp_path, programmes):
    guest, interviewer = np.tile(programmes[0], 12), placed(say(BAKERY, "john"), 15, 12 * SECONDS)
    guest[14 * SAMPLE_RATE : 20 * SAMPLE_RATE] = 0
    tracks = guest, interviewer, placed(tone(4), 0, 12 * SECONDS), silence(12 * SECONDS)
    assert probe(write_media(tmp_path / "long.mov", *map(pcm, tracks))).heard == [Signal(0), Signal(1)]


def test_silent_and_duplicate_tracks_leave_the_key_of_a_plain_file(tmp_path, answer):
    info = probe(
        write_media(tmp_path / "master.mov", *map(pcm, (answer, 0.8 * np.roll(answer, 400), silence(SECONDS))))
    )
    assert info.sound_key == 0


@pytest.mark.parametrize(
    "other",
    [{"tags": {"language": "spa"}}, {"disposition": Disposition.visual_impaired}, {"codec": "ac3", "rate": 48_000}],
    ids=["language", "description", "codec"],
)
def test_a_track_that_is_marked_as_another_version_is_not_mixed(tmp_path, question, answer, other):
    tracks = Audio(answer, "flac", tags={"language": "eng"}), Audio(question, **({"codec": "flac"} | other))
    assert probe(write_media(tmp_path / "versions.mkv", *tracks)).sound_key == 0


def test_unmarked_tracks_that_talk_at_once_are_not_mixed(tmp_path, programmes):
    info = probe(write_media(tmp_path / "languages.mov", *map(pcm, programmes)))
    assert (info.sound_key, info.other_programmes) == (0, [Signal(1)])


@pytest.mark.parametrize(("name", "codec"), [("dual.wav", "pcm_s16le"), ("dual.m4a", "aac")])
def test_one_of_two_programmes_is_heard_and_played_and_the_other_can_be_chosen(tmp_path, programmes, name, codec):
    left, right = programmes
    path = write_media(tmp_path / name, Audio(np.array([left, right + left / 8]), codec))
    assert notices(name, probe(path))[0].startswith("Only the left channel is heard")
    for chosen, shares in (([], (1, 0)), ([Signal(0, 2)], (1 / 8, 1))):
        sound = heard(make_playable(path, probe(path, chosen), tmp_path))
        assert (share_of(left, sound), share_of(right, sound)) == approx(shares, abs=0.1)
    assert probe(path, [Signal(0), Signal(0, 1)]).sound_key == 0


def test_stereo_that_is_one_programme_is_left_whole(tmp_path, question, answer, programmes):
    voice = programmes[0]
    pairs = [
        (question, answer),
        (question + bleed(answer), answer + bleed(question)),
        (voice, -voice),
        (voice, np.roll(voice, 200)),
        (voice, tone(SECONDS)),
        (voice, silence(SECONDS)),
    ]
    assert [probe(write_media(tmp_path / "stereo.wav", pcm(pair))).sound_key for pair in pairs] == [0] * len(pairs)


def test_surround_is_left_whole_but_microphones_that_are_labelled_as_surround_are_not(tmp_path, question, answer):
    quiet, music = silence(SECONDS), tone(SECONDS, level=0.05)
    surround = music, music, question + answer, quiet, bleed(answer), bleed(answer)
    assert probe(write_media(tmp_path / "film.wav", pcm(surround, layout="5.1"))).sound_key == 0
    microphones = quiet, quiet, question, answer, quiet, quiet  # The fourth would be the subwoofer's.
    sound = heard(write_media(tmp_path / "poly.wav", pcm(microphones, layout="5.1")))
    assert (share_of(question, sound, ASKING), share_of(answer, sound, ANSWERING)) == approx((1, 1), abs=0.05)


def test_a_mix_keeps_its_time_from_any_start_and_outlasts_its_shortest_track(read, tmp_path):
    path = write_media(tmp_path / "tracks.mov", pcm(beeps(5, 1, 4)), pcm(beeps(9, 2.5, 8), rate=44_100))
    both = [Signal(0), Signal(1)]
    assert read(path, sound=both).beeps == approx([1, 2.5, 4, 8], abs=0.01)
    assert read(path, 2, both).beeps == approx([2.5, 4, 8], abs=0.01)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 9000), st.integers(1, 5), st.integers(1, 7), st.sampled_from([1, -1]))
def test_copies_mix_to_the_same_sound_however_they_are_cut_and_wired(length, copies, chunks, polarity):
    voice = np.random.default_rng(length).uniform(-1, 1, (1, length)).astype(np.float32)
    tracks = [np.array_split(voice * polarity**number, chunks + number, axis=1) for number in range(copies)]
    assert np.concatenate(list(automix(tracks, 1000))) == approx(voice[0], abs=1e-4)
