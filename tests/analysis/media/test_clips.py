import pytest
from pytest import approx

from analysis.media import clips
from analysis.media.clips import NothingToRender, render
from analysis.media.frames import decode_frames
from analysis.media.info import Signal
from analysis.media.limits import OverLimit
from analysis.media.probe import probe
from analysis.timeline import Span
from studio.synthetic_media import Audio, Video, beeps, cards, write_media


@pytest.fixture
def news(tmp_path):
    return write_media(tmp_path / "news.mp4", Video(cards(3, 1, 2)), Audio(beeps(6, 3, 4)))


def test_a_clip_starts_at_its_frame_not_at_a_keyframe(read, tmp_path, news):
    render([(news, Span(2.6, 4.4))], tmp_path / "clip.mp4")
    clip = read(tmp_path / "clip.mp4")
    assert clip.info.duration == approx(1.8, abs=0.03)
    assert (clip.cuts, clip.beeps) == (approx([0.4, 1.4]), approx([0.4, 1.4], abs=0.01))


def test_a_reel_joins_sources_of_every_shape_and_radio(read, tmp_path, news):
    portrait = write_media(tmp_path / "phone.mp4", Video(cards(0, 0, 0, 2, rate=30), rate=30, rotation=90))
    radio = write_media(tmp_path / "radio.mp3", Audio(beeps(3, 1.5), "libmp3lame", 22_050))
    large = write_media(tmp_path / "large.ts", Video(cards(0, 0, 0, 0, 2, size=(320, 180)), "mpeg2video"))
    pieces = [(portrait, Span(0, 1)), (radio, Span(1, 2)), (large, Span(1, 2)), (news, Span(3.5, 4.5))]
    render(pieces, tmp_path / "reel.mp4")
    reel = read(tmp_path / "reel.mp4")
    assert (reel.info.width, reel.info.height, reel.info.duration) == (320, 180, approx(4, abs=0.03))
    assert reel.beeps == approx([1.5, 3.5], abs=0.02)
    assert (reel.cuts, reel.cards[0], reel.cards[2:]) == (approx([1, 2, 3, 3.5], abs=0.04), 3, [4, 1, 2])
    first = next(decode_frames(tmp_path / "reel.mp4", reel.info))[1].to_ndarray(format="rgb24")
    assert first[:, :100].max() < 20


def test_sound_and_pictures_do_not_drift_over_many_pieces(read, tmp_path, news):
    render([(news, Span(1, 1.11))] * 20 + [(news, Span(2.5, 3.5))], tmp_path / "skim.mp4")
    skim = read(tmp_path / "skim.mp4")
    assert (skim.cuts, skim.beeps) == (approx([2.7], abs=0.04), approx([2.7], abs=0.01))


def test_a_clip_can_be_sound_alone_from_the_chosen_track(read, tmp_path):
    path = write_media(tmp_path / "two.mov", Video(cards(3)), Audio(beeps(3, 1)), Audio(beeps(3, 2)))
    render([(path, Span(0.5, 9))], tmp_path / "clip.m4a", audio_only=True, infos={path: probe(path, [Signal(2)])})
    clip = read(tmp_path / "clip.m4a")
    assert (clip.info.kind, clip.info.duration, clip.beeps) == ("audio", approx(2.5, abs=0.05), approx([1.5], abs=0.01))


def test_an_empty_or_endless_reel_is_refused(tmp_path, news):
    for pieces in ([], [(news, Span(7, 9))], [(news, Span(3, 2))]):
        with pytest.raises(NothingToRender):
            render(pieces, tmp_path / "clip.mp4")
    with pytest.raises(OverLimit):
        render([(news, Span(0, 6))] * (clips.MAX_RENDER_HOURS * 600 + 1), tmp_path / "clip.mp4")
    assert not (tmp_path / "clip.mp4").exists()
