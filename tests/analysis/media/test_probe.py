import av
import numpy as np
import pytest
from pytest import approx

from analysis.media import limits
from analysis.media.audio import decode_audio
from analysis.media.container import NotMedia
from analysis.media.frames import decode_frames
from analysis.media.info import MediaInfo
from analysis.media.limits import OverLimit
from analysis.media.playable import make_playable
from analysis.media.probe import probe
from studio.synthetic_media import Audio, Video, beeps, cards, join_files, write_media

NOT_MEDIA = {
    "concat list": (b"ffconcat version 1.0\nfile plain.wav\n", "not audio or video"),
    "playlist": (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nplain.wav\n#EXT-X-ENDLIST\n", "not audio or video"),
    "web page": (b"<html><body>404 Not Found</body></html>" * 50, "not audio or video"),
    "empty": (b"", "is empty"),
}


@pytest.mark.parametrize("suffix", [".mp4", ".mp3", ".ts"])
@pytest.mark.parametrize("kind", NOT_MEDIA)
def test_what_is_not_media_is_refused_with_its_cause(tmp_path, kind, suffix):
    write_media(tmp_path / "plain.wav", Audio(beeps(0.1), "pcm_s16le"))
    content, cause = NOT_MEDIA[kind]
    (path := tmp_path / f"news{suffix}").write_bytes(content)
    with pytest.raises(NotMedia, match=cause):
        probe(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(NotMedia, match=r"gone\.mp4 cannot be read"):
        probe(tmp_path / "gone.mp4")


@pytest.mark.parametrize("name", ["concat:a|b.wav", "18:00 news?.wav", "100% %d 新闻.wav", "-", "news.mp4"])
def test_any_name_works_and_content_decides_the_format(tmp_path, monkeypatch, name):
    write_media(tmp_path / "plain.wav", Audio(beeps(1), "pcm_s16le")).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert probe((tmp_path / name).relative_to(tmp_path)).container == "wav"


def test_tags_and_timecode_are_kept(tmp_path):
    tags = {"title": "Señor’s news", "timecode": "10:00:00:00"}
    info = probe(write_media(tmp_path / "tape.mov", Video(cards(0.4)), tags=tags))
    assert (info.tags["title"], info.timecode, info.frame_rate) == ("Señor’s news", "10:00:00:00", 25)
    assert probe(write_media(tmp_path / "a.opus", Audio(beeps(1), "libopus"), tags=tags)).tags["title"] == tags["title"]


def test_a_variable_bit_rate_without_a_header_gives_its_true_length(read, tmp_path):
    samples = np.concatenate([beeps(10, 9), np.random.default_rng(0).uniform(-0.02, 0.02, 5 * 16_000)])
    track = Audio(samples, "libmp3lame", options={"flags": "+qscale", "global_quality": "590"})
    path = write_media(tmp_path / "variable.mp3", track, write_xing="0")
    reading = read(path)
    assert reading.info.duration == approx(15, abs=0.15)
    assert read(make_playable(path, reading.info, tmp_path)).beeps == approx(reading.beeps, abs=0.01)


def noisy(path, codec, audio, **options):
    """Writes eight grainy seconds, with beeps and cuts at 1 and 7."""
    grain = np.random.default_rng(0).integers(0, 24, (200, 90, 160, 1), np.uint8)
    pictures = np.array(cards(1, 6, 1)).clip(0, 230) + grain
    return write_media(path, Video(pictures, codec), Audio(beeps(8, 1, 7), audio, 48_000), **options)


@pytest.mark.parametrize(
    ("name", "codec", "audio", "options"),
    [
        ("news.mp4", "mpeg4", "aac", {"movflags": "+faststart"}),
        ("news.mkv", "mpeg4", "aac", {}),
        ("news.avi", "mpeg4", "mp2", {}),
        ("news.mxf", "mpeg2video", "pcm_s16le", {}),
    ],
)
def test_a_file_cut_short_gives_what_is_there(read, tmp_path, name, codec, audio, options):
    path = noisy(tmp_path / name, codec, audio, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    reading = read(path)
    assert 2 < reading.info.duration < 5
    assert reading.info.duration == approx(max(at for at, _ in decode_frames(path, reading.info)), abs=0.2)
    assert read(path, start=1.5).cards == [1]
    assert (reading.beeps, reading.cuts) == (approx([1], abs=0.05), approx([1], abs=0.05))
    assert reading.problems[0].startswith("The file is cut short: it should last 0:08, but ends at 0:0")
    assert read(make_playable(path, reading.info, tmp_path)).beeps == approx(reading.beeps, abs=0.03)


def test_an_mp4_that_lost_its_index_says_so(tmp_path):
    path = write_media(tmp_path / "news.mp4", Video(cards(2)))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(NotMedia, match="index is missing"):
        probe(path)


@pytest.mark.parametrize(
    ("name", "codec"), [("news.ts", "mpeg2video"), *[(f"news.{end}", "libx264") for end in ("ts", "mkv", "mp4")]]
)
def test_reading_carries_on_in_step_after_damage(read, tmp_path, name, codec):
    path = noisy(tmp_path / name, codec, "aac")
    data = bytearray(path.read_bytes())
    data[len(data) * 4 // 10 : len(data) // 2] = np.random.default_rng(1).bytes(len(data) // 2 - len(data) * 4 // 10)
    path.write_bytes(data)
    reading = read(path)
    assert reading.beeps[-1] == approx(7, abs=0.05)
    assert reading.cuts[-1] == approx(7, abs=0.05)
    assert any("damaged or missing, at 0:0" in problem for problem in reading.problems)
    played = read(make_playable(path, reading.info, tmp_path))
    assert (played.beeps[-1], played.cuts[-1]) == approx((7, 7), abs=0.06)
    with av.open(tmp_path / "playable.mp4") as copy:
        copy.streams.video[0].codec_context.options = {"err_detect": "explode"}  # as Chromium decodes
        assert sum(1 for _ in copy.decode()) > 300
        assert copy.streams.video[0].frames == approx(200, abs=2)  # a mere copy would lack the lost pictures


def test_a_capture_that_begins_between_keyframes_is_not_damaged(read, tmp_path):
    path = noisy(tmp_path / "news.ts", "libx264", "aac")
    path.write_bytes(path.read_bytes()[path.stat().st_size // 3 :])
    reading = read(path)
    assert (reading.cuts, reading.problems) == (approx(reading.beeps, abs=0.03), [])
    assert read(make_playable(path, reading.info, tmp_path)).cuts == approx(reading.cuts, abs=0.05)


def test_a_recording_past_the_longest_is_refused_at_once(tmp_path):
    leap = (limits.MAX_HOURS + 1) * 3600
    path = write_media(tmp_path / "long.mkv", Audio(beeps(2), "flac", retime=lambda at: at + leap * (at > 1)))
    with pytest.raises(OverLimit, match="48 hours"):
        probe(path)
    with pytest.raises(OverLimit, match="48 hours"):
        list(decode_audio(path, MediaInfo("audio", "matroska", duration=2, sound_track=0)))


def test_pictures_past_the_largest_are_refused_even_midway(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 200 * 200)
    small = write_media(tmp_path / "small.ts", Video(cards(3)))
    large = write_media(tmp_path / "large.ts", Video(cards(1, size=(320, 180))))
    with pytest.raises(OverLimit, match="320×180"):
        probe(large)
    path = join_files(tmp_path / "growing.ts", small, large)
    with pytest.raises(OverLimit, match="320×180"):
        list(decode_frames(path, probe(path)))


def test_a_capture_that_breaks_off_says_where(read, tmp_path):
    path = noisy(tmp_path / "news.ts", "mpeg2video", "mp2")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 376 * 188 + 100])
    reading = read(path)
    assert reading.beeps == approx([1], abs=0.03)
    assert reading.problems[0].startswith("The capture is cut short: it breaks off at 0:0")


def test_a_wav_is_cut_short_only_if_it_stated_a_length(read, tmp_path):
    whole = write_media(tmp_path / "news.wav", Audio(beeps(8, 1), "pcm_s16le")).read_bytes()
    (tmp_path / "half.wav").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in read(tmp_path / "half.wav").problems[0]
    samples, unknown = whole.index(b"data") + 8, b"\xff" * 4
    (tmp_path / "piped.wav").write_bytes(b"RIFF" + unknown + whole[8 : samples - 4] + unknown + whole[samples:])
    assert read(tmp_path / "piped.wav").problems == []


def test_of_a_multiplex_the_largest_pictures_are_read_with_their_own_sound(read, tmp_path):
    small = Video(cards(2, size=(64, 36))), Audio(beeps(2, 0.5), "mp2", 48_000)
    large = Video(cards(2)), Audio(beeps(2, 1.5), "mp2", 48_000)
    reading = read(write_media(tmp_path / "multiplex.ts", *small, *large))
    assert (reading.info.width, reading.beeps) == (160, approx([1.5], abs=0.03))


def test_streams_that_are_renumbered_midway_are_followed(read, tmp_path):
    tracks = Video(cards(2, 2)), Audio(beeps(4, 2), "mp2", 48_000)
    parts = [write_media(tmp_path / f"{pid}.ts", *tracks, mpegts_start_pid=pid) for pid in ("256", "768")]
    reading = read(join_files(tmp_path / "joined.ts", *parts))
    assert (reading.beeps, reading.cards) == (approx([2, 6], abs=0.15), [0, 1, 0, 1])
