import av

from ingest.models import Phase
from studio.synthetic_media import Audio, Video, beeps, cards, write_media
from tests.bulletins import captioned, ingested

SUBTITLE_UNIT = b"\x03\x2c" + bytes(44)


def with_teletext(source, target):
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        teletext = new.add_mux_stream("dvb_teletext")
        for packet in old.demux():
            if packet.size:
                page = av.Packet(b"\x10" + 3 * SUBTITLE_UNIT)
                page.pts, page.dts, page.time_base, page.stream = packet.dts, packet.dts, packet.time_base, teletext
                is_picture, packet.stream = packet.stream.type == "video", streams[packet.stream_index]
                new.mux([packet, page] if is_picture else packet)
    return target


def test_a_capture_with_teletext_says_what_to_do_until_that_is_done(archive, tmp_path):
    plain = write_media(tmp_path / "plain.ts", Video(cards(8)), Audio(beeps(8, 1), "mp2", 48_000))
    assert not ingested(plain, phases=[Phase.READ]).results.get(name="captions").notices
    recording = ingested(with_teletext(plain, tmp_path / "news.ts"), phases=[Phase.READ])
    assert "teletext" in recording.results.get(name="captions").notices[0]
    ingested(captioned(tmp_path / "news.srt"), phases=[Phase.READ])
    assert not recording.results.get(name="captions").notices
