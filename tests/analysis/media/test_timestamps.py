import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.media import duration
from analysis.media.audio import decode_audio
from analysis.media.playable import make_playable
from analysis.media.probe import probe
from analysis.media.timestamps import Clock
from studio.synthetic_media import Audio, Video, beep_times, beeps, cards, join_files, write_media

WRAP = 2**33 / 90_000


def capture(path, offset=0.0, codec="libx264", **sound_options):
    """Writes four seconds that beep at their one cut."""
    track = Audio(beeps(4, 2), "mp2", 48_000, **sound_options)
    return write_media(path, Video(cards(2, 2), codec), track, output_ts_offset=str(offset))


@pytest.mark.parametrize("offset", [3600, WRAP - 2.5], ids=["late", "wrapping"])
def test_a_broadcast_clock_starts_at_zero(read, tmp_path, offset):
    reading = read(capture(tmp_path / "news.ts", offset))
    assert reading.info.duration == approx(4, abs=0.1)
    assert reading.beeps == approx([2], abs=0.03)
    assert reading.cuts == approx([2], abs=0.03)


def test_a_fragment_of_a_live_stream_does_not_last_since_1970(read, tmp_path):
    options = {"output_ts_offset": "1685548363", "movflags": "frag_keyframe+empty_moov+frag_discont+default_base_moof"}
    path = write_media(tmp_path / "live.mp4", Video(cards(1, 1)), avoid_negative_ts="disabled", **options)
    reading = read(path)
    assert reading.info.origin > 1e9
    assert (reading.info.duration, reading.cuts, reading.problems) == (approx(2), approx([1]), [])


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "libx264"), ("ts", "mpeg2video"), ("mpg", "mpeg2video")])
@pytest.mark.parametrize("offsets", [(0, 0, 0), (5000, 10, 80_000)], ids=["restarting", "leaping"])
def test_sound_pictures_and_the_copy_stay_in_step_across_splices(read, tmp_path, suffix, codec, offsets):
    parts = [capture(tmp_path / f"{number}.{suffix}", offset, codec) for number, offset in enumerate(offsets)]
    path = join_files(tmp_path / f"joined.{suffix}", *parts)
    reading = read(path)
    assert reading.info.duration == approx(12, abs=0.4)
    assert reading.beeps == approx([2, 6, 10], abs=0.4)
    assert reading.cuts[::2] == approx(reading.beeps, abs=0.045)
    assert read(path, start=9).beeps == approx(reading.beeps[2:], abs=0.045)
    played = read(make_playable(path, reading.info, tmp_path))
    assert played.beeps == approx(reading.beeps, abs=0.03)
    assert played.cuts[::2] == approx(reading.beeps, abs=0.06)


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "libx264"), ("ts", "mpeg2video"), ("mpg", "mpeg2video")])
def test_a_place_in_a_spliced_capture_is_reached_again_without_reading_up_to_it(read, tmp_path, suffix, codec):
    parts = [capture(tmp_path / f"{at}.{suffix}", at, codec) for at in (5000, 100, 80_000, 300)]
    path = join_files(tmp_path / f"joined.{suffix}", *parts * 3)
    whole = read(path)
    for start in (41, 41, 29, 37):
        rest = read(path, start=start)
        assert rest.beeps == approx([at for at in whole.beeps if at > start], abs=0.045)
        assert rest.cuts == approx([at for at in whole.cuts if at > start])
    # What lies before the landmark is no longer read at all.
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(before.st_size // 4)
        file.write(bytes(before.st_size // 4))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert beep_times(decode_audio(path, whole.info, 41)) == approx(
        [at - 41 for at in whole.beeps if at > 41], abs=0.045
    )


@pytest.mark.parametrize(("suffix", "codec"), [("mp3", "libmp3lame"), ("aac", "aac"), ("ac3", "ac3"), ("eac3", "eac3")])
def test_bare_sound_of_a_varying_bit_rate_is_sought_exactly(read, tmp_path, suffix, codec):
    hiss = np.random.default_rng(0).uniform(-0.03, 0.03, 10 * 16_000)
    track = Audio(np.concatenate([hiss, beeps(20, 15)]), codec, 32_000, options={"abr": "1"} if suffix == "mp3" else {})
    path = write_media(tmp_path / f"radio.{suffix}", track)
    assert read(path, start=23).beeps == approx(read(path).beeps, abs=0.002)


def test_lost_signal_keeps_its_length(read, tmp_path):
    reading = read(join_files(tmp_path / "news.ts", capture(tmp_path / "a.ts", 10), capture(tmp_path / "b.ts", 34)))
    assert reading.beeps == approx([2, 26], abs=0.03)
    assert reading.cuts[::2] == approx([2, 26], abs=0.03)


def test_a_long_silence_under_running_pictures_is_no_jump(read, tmp_path):
    track = Audio(beeps(4, 1, 3), "mp2", retime=lambda at: at if at < 2 else at + 90)
    path = write_media(tmp_path / "news.ts", Video(cards(93, 1, rate=2), rate=2, options={"bf": "0"}), track)
    assert read(path).beeps == approx([1, 93], abs=0.1)


@pytest.mark.parametrize(
    ("stream", "byte", "bit"),
    [(b"\xc0", 11, 0x40), (b"\xe0", 10, 0x80), (b"\xe0", 16, 0x40)],
    ids=["sound by seconds", "presentation by hours", "decoding by seconds"],
)
def test_one_damaged_timestamp_moves_nothing(read, tmp_path, stream, byte, bit):
    data = bytearray(capture(tmp_path / "news.ts").read_bytes())
    header = -1
    for _ in range(5):
        header = data.index(b"\x00\x00\x01" + stream, header + 1)
    data[header + byte] ^= bit
    (tmp_path / "news.ts").write_bytes(data)
    reading = read(tmp_path / "news.ts")
    assert reading.beeps + reading.cuts == approx([2, 2], abs=0.03)
    assert reading.info.duration == approx(4, abs=0.1)


def test_chained_ogg_plays_one_part_after_the_other(read, tmp_path):
    parts = [write_media(tmp_path / f"{name}.opus", Audio(beeps(3, 1), "libopus")) for name in "ab"]
    path = join_files(tmp_path / "stream.opus", *parts)
    reading = read(path)
    assert reading.beeps == approx([1, 4], abs=0.05)
    assert make_playable(path, reading.info, tmp_path)


def test_a_large_spliced_capture_is_measured_by_sampling(tmp_path, monkeypatch):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, 30 * 16_000)
    track = Audio(noise, "mp2", 48_000, options={"b": "384000"})
    parts = [write_media(tmp_path / f"{at}.ts", track, output_ts_offset=str(at)) for at in (9000, 100, 50_000)]
    monkeypatch.setattr(duration, "MAX_FULL_SCAN_BYTES", 0)
    assert probe(join_files(tmp_path / "night.ts", *parts)).duration == approx(90, abs=1)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 900), min_size=1, max_size=6), st.integers(0, 20))
def test_streams_agree_after_any_jumps_whichever_trails(starts, trail):
    stamps = [100 * start + step / 25 for start in starts for step in range(150)]
    clock, pictures, sound = Clock(stamps[0]), [], []
    for position in range(len(stamps) + trail):
        for stream, times, number in ((0, pictures, position), (1, sound, position - trail)):
            if 0 <= number < len(stamps):
                times.append(stamps[number] + clock.follow(stream, stamps[number], 1 / 25))
    assert pictures == approx([number / 25 for number in range(len(stamps))], abs=1e-6)
    assert sound == approx(pictures, abs=1e-6)
