import av
import numpy as np
import pytest
from pytest import approx

from analysis.media.browser_support import mime_type
from analysis.media.playable import make_playable
from analysis.media.probe import probe
from studio.synthetic_media import Audio, Video, beeps, cards, write_media

SOUND = beeps(2, 1)
PICTURES = cards(1, 1)


def packet_sizes(path, kind):
    with av.open(path) as container:
        return [packet.size for packet in container.demux(**{kind: 0})]


@pytest.mark.parametrize(
    ("name", "tracks", "served_as"),
    [
        ("news.mp4", [Video(PICTURES), Audio(SOUND)], "video/mp4"),
        ("news.webm", [Video(PICTURES, "libvpx-vp9"), Audio(SOUND, "libopus")], "video/webm"),
        ("news.m4a", [Audio(SOUND)], "audio/mp4"),
        ("news.mp3", [Audio(SOUND, "libmp3lame", 44_100)], "audio/mpeg"),
        ("news.wav", [Audio(SOUND, "pcm_s16le")], "audio/wav"),
        ("news.flac", [Audio(SOUND, "flac")], "audio/flac"),
    ],
)
def test_what_browsers_play_and_seek_is_left_alone(tmp_path, name, tracks, served_as):
    path = write_media(tmp_path / name, *tracks)
    info = probe(path)
    assert (make_playable(path, info, tmp_path / "copy"), mime_type(info)) == (None, served_as)


@pytest.mark.parametrize(
    ("name", "audio", "options"),
    [
        ("news.mkv", "aac", {}),
        ("news.flv", "aac", {}),
        ("news.mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
        ("news.mp4", "ac3", {}),
    ],
)
def test_plain_h264_is_copied_not_encoded_again(tmp_path, name, audio, options):
    path = write_media(tmp_path / name, Video(PICTURES), Audio(SOUND, audio, 48_000), **options)
    copy = make_playable(path, probe(path), tmp_path)
    assert packet_sizes(copy, "video") == packet_sizes(path, "video")
    assert (packet_sizes(copy, "audio") == packet_sizes(path, "audio")) == (audio == "aac")
    assert copy.read_bytes().index(b"moov") < copy.read_bytes().index(b"mdat")
    assert make_playable(copy, probe(copy), tmp_path / "again") is None


@pytest.mark.parametrize(("name", "codec"), [("news.opus", "libopus"), ("news.ogg", "vorbis"), ("news.oga", "flac")])
def test_ogg_gets_a_copy_that_safari_plays(tmp_path, name, codec):
    path = write_media(tmp_path / name, Audio(SOUND, codec, 48_000))
    copy = make_playable(path, probe(path), tmp_path)
    assert (copy.name, probe(copy).sound_tracks[0].codec) == ("playable.m4a", "aac")
    assert probe(copy).duration == approx(2, abs=0.05)


def test_a_webm_without_a_length_gets_one(tmp_path):
    path = write_media(tmp_path / "live.webm", Audio(SOUND, "libopus"), live="1")
    with av.open(make_playable(path, probe(path), tmp_path)) as copy:
        assert (copy.duration / 1e6, copy.streams.audio[0].codec.canonical_name) == (approx(2, abs=0.05), "opus")


@pytest.mark.parametrize(
    "video",
    [
        Video(PICTURES, pixels="yuv422p"),
        Video(cards(1, size=(128, 96)), options={"flags": "+ildct"}),
        Video(PICTURES, "mpeg4"),
    ],
    ids=["4:2:2", "interlaced", "mpeg4"],
)
def test_other_pictures_become_plain_h264(tmp_path, video):
    path = write_media(tmp_path / "news.mp4", video)
    copy = make_playable(path, probe(path), tmp_path)
    assert make_playable(copy, probe(copy), tmp_path / "again") is None


def test_odd_sizes_and_high_rates_are_brought_down(read, tmp_path):
    path = write_media(tmp_path / "screen.mkv", Video(cards(1, 1, size=(161, 91), rate=60), "ffv1", 60))
    played = read(make_playable(path, probe(path), tmp_path))
    assert (played.info.frame_rate, played.info.width % 2, played.cuts) == (30, 0, approx([1.0]))


@pytest.mark.parametrize("name", ["news.mp4", "news.mkv"])
def test_a_gap_in_the_sound_is_filled_since_browsers_would_close_it(tmp_path, name):
    track = Audio(beeps(4, 3), retime=lambda at: None if 1 < at < 2 else at)
    path = write_media(tmp_path / name, Video(cards(4)), track)
    with av.open(make_playable(path, probe(path), tmp_path)) as copy:
        assert sum(frame.samples / frame.sample_rate for frame in copy.decode(audio=0)) == approx(4, abs=0.1)


def test_the_player_gets_the_chosen_track_alone(read, tmp_path):
    path = write_media(tmp_path / "two.mp4", Video(PICTURES), Audio(np.zeros_like(SOUND)), Audio(SOUND))
    played = read(make_playable(path, probe(path), tmp_path))
    assert (len(played.info.sound_tracks), played.beeps) == (1, approx([1], abs=0.01))


def test_a_cancelled_copy_leaves_nothing_behind(tmp_path):
    def cancel(share):
        raise KeyboardInterrupt

    path = write_media(tmp_path / "news.avi", Video(cards(4), "mpeg4"))
    with pytest.raises(KeyboardInterrupt):
        make_playable(path, probe(path), tmp_path / "copy", cancel)
    assert list((tmp_path / "copy").iterdir()) == []
