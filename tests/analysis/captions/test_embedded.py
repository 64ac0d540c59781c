from fractions import Fraction

import av
import pytest

from analysis.captions.cea608 import NTSC_FRAME_SECONDS, cc_data_cues
from analysis.captions.embedded import embedded_captions
from analysis.captions.read import transcript_of_cues
from analysis.media.probe import probe
from analysis.timeline import join_words
from studio.synthetic_media import Video, cards, write_media

ROLL_UP, NEW_ROW = b"\x14\x25", b"\x14\x2d"


def pairs(*rows):
    data = b"".join(ROLL_UP + NEW_ROW + row.encode() + b"\0" * (len(row) % 2) for row in rows)
    return [data[at : at + 2] for at in range(0, len(data), 2)]


def with_line21(source, target, sent, first_frame):
    """Copies an H.264 stream, putting a pair in front of each picture's first slice."""
    with av.open(str(source)) as old, av.open(str(target), "w", container_options={"output_ts_offset": "500"}) as new:
        stream, video = new.add_stream_from_template(old.streams.video[0]), old.streams.video[0]
        for packet in old.demux(video):
            if packet.size:
                index = round((packet.pts - video.start_time) * packet.time_base * 30) - first_frame
                pair = sent[index] if 0 <= index < len(sent) else b"\x80\x80"
                message = b"\xb5\0\x31GA94\x03\x41\xff\xfc" + pair + b"\xff"
                coded = bytes(packet)
                at = min(found for kind in b"\x65\x41\x01" if (found := coded.find(bytes([0, 0, 1, kind]))) >= 0)
                copy = av.Packet(coded[:at] + b"\0\0\1\6\4" + bytes([len(message)]) + message + b"\x80" + coded[at:])
                copy.pts, copy.dts, copy.time_base, copy.stream = packet.pts, packet.dts, packet.time_base, stream
                new.mux(copy)
    return target


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    video = Video(cards(4.0, rate=30), rate=30, options={"x264-params": "bframes=2:b-adapt=0"})
    return write_media(tmp_path_factory.mktemp("media") / "plain.ts", video)


def test_a_file_without_captions_has_none(plain):
    assert embedded_captions(plain, probe(plain)) is None


def test_captions_in_reordered_pictures_come_in_order_on_the_one_clock(plain, tmp_path):
    path = with_line21(plain, tmp_path / "news.ts", pairs(">>> THE FERRY LEFT", "AT NOON FOR LONDON."), 30)
    captions = embedded_captions(path, probe(path))
    assert join_words(captions.words) == "The ferry left at noon for London."
    assert captions.words[0].start == captions.marks[0].at == pytest.approx(1.0, abs=0.15)


def test_padding_alone_is_no_captions(plain, tmp_path):
    path = with_line21(plain, tmp_path / "news.ts", [], 0)
    assert embedded_captions(path, probe(path)) is None


def decoded(sent, field=b"\xfc"):
    return join_words(
        transcript_of_cues(cc_data_cues((at * NTSC_FRAME_SECONDS, field + pair) for at, pair in enumerate(sent))).words
    )


def test_other_channels_and_services_are_left_out():
    second_channel, text_service = [b"\x1c\x25", b"no"], [b"\x14\x2a", b"xx"]
    assert decoded([*pairs("The port"), *second_channel, *text_service, *pairs("is open.")]) == "The port is open."


def test_the_second_field_is_used_when_the_first_is_empty():
    programme_name = [b"\x01\x03", b"Ne", b"ws", b"\x0f\x1d"]
    assert decoded([b"\x15\x25", b"Ho", b"la", *programme_name], field=b"\xfd") == "Hola"


def test_the_subtitle_track_in_the_language_of_the_sound_is_chosen(plain, tmp_path):
    texts = ["El barco salió del puerto al amanecer con todos a bordo.", "<i>The ferry</i> left the port\nat dawn."]
    path = tmp_path / "news.mkv"
    with av.open(str(plain)) as old, av.open(str(path), "w") as new:
        video = new.add_stream_from_template(old.streams.video[0])
        cues = []
        for text in texts:
            (tmp_path / "track.srt").write_text(f"1\n00:00:01,500 --> 00:00:03,000\n{text}\n")
            with av.open(str(tmp_path / "track.srt")) as track:
                cues.append(next(track.demux()))
                cues[-1].stream, cues[-1].time_base = new.add_stream_from_template(track.streams[0]), Fraction(1, 1000)
        origin = old.streams.video[0].start_time
        for packet in old.demux():
            if packet.size:
                packet.pts, packet.dts, packet.stream = packet.pts - origin, packet.dts - origin, video
                new.mux(packet)
        new.mux(cues)
    captions = embedded_captions(path, probe(path))
    assert join_words(captions.words) == "The ferry left the port at dawn."
    assert captions.words[0].start == pytest.approx(1.5, abs=0.1)
