from ingest.models import Phase
from tests.bulletins import captioned, ingested


def test_a_recording_says_that_a_cue_was_left_out(archive, tmp_path):
    path = captioned(tmp_path / "news.srt")
    path.write_text(path.read_text() + "3\n9999:00:00,000 --> 9999:00:02,000\nLost.\n")
    recording = ingested(path, phases=[Phase.READ])
    assert recording.length < 10 and "1 caption was left out" in recording.notices[0]
