from fractions import Fraction

import numpy as np
import pytest
from av.stream import Disposition
from pytest import approx

from analysis.media.frames import decode_frames, to_picture
from analysis.media.playable import make_playable
from analysis.media.probe import probe
from studio.synthetic_media import Audio, Video, beeps, card_number, cards, join_files, write_media


def first_picture(path):
    info = probe(path)
    return to_picture(next(decode_frames(path, info))[1], info, 2000)


def test_video_without_sound_is_read(read, tmp_path):
    reading = read(write_media(tmp_path / "mute.mp4", Video(cards(2))))
    assert (reading.info.sound_track, reading.beeps, reading.cards, reading.problems) == (None, [], [0], [])


def test_a_variable_frame_rate_keeps_true_times(read, tmp_path):
    video = Video(cards(3, 3), retime=lambda at: at if at >= 3 or round(at * 25) % 5 == 0 else None)
    assert read(write_media(tmp_path / "phone.mp4", video)).cuts == approx([3.0])


def test_anamorphic_interlaced_pictures_come_out_wide_and_uncombed(tmp_path):
    combed = np.full((576, 720, 3), 40, np.uint8)
    combed[::2] = 220
    video = Video([combed] * 4, "mpeg2video", pixel_aspect=Fraction(64, 45), options={"flags": "+ildct+ilme"})
    path = write_media(tmp_path / "sd.ts", video)
    for shown in (first_picture(path), first_picture(make_playable(path, probe(path), tmp_path))):
        assert shown.shape[1] / shown.shape[0] == approx(16 / 9)
        assert np.abs(np.diff(shown.astype(int), axis=0)).mean() < 5


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"], ids=["remuxed", "transcoded"])
@pytest.mark.parametrize(("rotation", "corner"), [(90, (-5, 5)), (180, (-5, -5)), (270, (5, -5))])
def test_rotated_video_comes_out_upright(tmp_path, codec, rotation, corner):
    path = write_media(tmp_path / "phone.mov", Video(cards(0.4), codec, rotation=rotation))
    for shown in (first_picture(path), first_picture(make_playable(path, probe(path), tmp_path))):
        assert shown.shape[:2] == ((90, 160) if rotation == 180 else (160, 90))
        assert shown[corner].min() > 230


def test_a_size_that_changes_midway_keeps_each_parts_shape(read, tmp_path):
    sizes = (320, 180), (128, 96)
    parts = [write_media(tmp_path / f"{size[0]}.ts", Video(cards(1.6, 1.6, size=size))) for size in sizes]
    path = join_files(tmp_path / "joined.ts", *parts)
    info = probe(path)
    assert {to_picture(frame, info, 64).shape[:2] for _, frame in decode_frames(path, info)} == {(36, 64), (48, 64)}
    copy = make_playable(path, info, tmp_path)
    last = [frame for _, frame in decode_frames(copy, probe(copy))][-1].to_ndarray(format="rgb24")
    assert last.shape[:2] == (180, 320)
    assert last[:, :30].max() < 20
    assert read(copy).cards == [0, 1, 0, 1]


def test_a_cover_does_not_make_sound_a_video(tmp_path):
    art = Video(cards(0, 0.04), "mjpeg", pixels="yuvj420p", disposition=Disposition.attached_pic)
    path = write_media(tmp_path / "podcast.mp3", Audio(beeps(2, 1), "libmp3lame"), art)
    info = probe(path)
    assert (info.kind, list(decode_frames(path, info))) == ("audio", [])


def test_sparse_decoding_gives_fewer_frames_at_their_true_times(tmp_path):
    path = write_media(tmp_path / "news.mp4", Video(cards(1, 1)))
    info = probe(path)
    sparse = {at: card_number(frame.to_ndarray(format="rgb24")) for at, frame in decode_frames(path, info, sparse=True)}
    assert 10 < len(sparse) < 45
    assert all(card == (at >= 1) for at, card in sparse.items())
