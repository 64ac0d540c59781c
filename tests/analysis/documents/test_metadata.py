import pytest

from analysis.documents.metadata import Metadata, from_name, from_tags, merge_metadata


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CNNW_20160101_180000_Wolf.mp4", Metadata("CNNW", "Wolf", date="2016-01-01T18:00:00")),
        (
            "FOXNEWSW_20160101_110000_FOX__Friends.cc5.srt",
            Metadata("FOXNEWSW", "FOX Friends", date="2016-01-01T11:00:00"),
        ),
        ("2006-06-13_0600_US_KABC_Good_Morning.ts", Metadata("KABC", "Good Morning", date="2006-06-13T06:00:00")),
        ("2016-01-01 Flood warning.mp3", Metadata(title="Flood warning", date="2016-01-01")),
        ("2016-01-01 1000 homes flooded.mp3", Metadata(title="1000 homes flooded", date="2016-01-01")),
        ("Budget speech 3 March 1988.wav", Metadata(title="Budget speech", date="1988-03-03")),
        ("Moon landing (1969).mov", Metadata(title="Moon landing", date="1969")),
        ("VID_20160101_180000.mp4", Metadata()),
        ("01-02-2024 news.mp4", Metadata()),
        ("tape 20161399.mp4", Metadata()),
        ("1995-1837.flac", Metadata()),
    ],
)
def test_a_name_gives_only_what_it_states(name, expected):
    assert from_name(name) == expected


def test_tags_give_a_date_but_a_creation_time_does_not():
    tags = {"TITLE": "Flood", "show": "Today", "network": "BBC", "creation_time": "2024-05-06T07:08:09Z"}
    assert from_tags(tags) == Metadata("BBC", "Today", "Flood")
    assert from_tags({**tags, "date": "2024-05-06T09:08:09+0200"}).date == ""
    assert from_tags({"date": "1998", "service_name": "Service01", "title": "123456789012"}) == Metadata(date="1998")


def test_the_first_to_state_a_field_wins():
    first, second = Metadata(date="1998", extra={"a": "1"}), Metadata("BBC", date="2001", extra={"a": "2", "b": "3"})
    assert merge_metadata(first, second) == Metadata("BBC", date="1998", extra={"a": "1", "b": "3"})
