import pytest

from analysis.documents.broadcast_clock import BroadcastClock, last_moment, zone_among
from analysis.documents.metadata import Metadata, from_fields, from_name, from_tags, merge_metadata


@pytest.mark.parametrize(
    ("zone", "aired", "name"),
    [
        ("", "2016-07-02T00:00:30", ""),
        ("UTC", "2016-07-02T00:00:30+00:00", "UTC"),
        ("-0330", "2016-07-02T00:00:30-03:30", "UTC-03:30"),
        ("America/New_York", "2016-07-02T00:00:30-04:00", "EDT"),
        ("IST", "2016-07-02T00:00:30", "IST"),
        ("No/Where", "2016-07-02T00:00:30", "No/Where"),
    ],
)
def test_a_moment_has_its_offset_only_where_the_zone_is_certain(zone, aired, name):
    clock = BroadcastClock("2016-07-01T23:59:00", zone)
    assert (clock.aired(90.9), clock.zone_name(90.9)) == (aired, name)


def test_no_time_is_made_up_for_a_day_or_from_a_texts_characters():
    assert BroadcastClock("2016-07-01").aired(90) == ""
    assert BroadcastClock("2016-07-01T08:00:00", runs=False).aired(5000) == "2016-07-01T08:00:00"


@pytest.mark.parametrize(
    ("date", "last"),
    [("2016", "2016-12-31 23:59:59"), ("2016-02", "2016-02-29 23:59:59"), ("2016-12-05T18", "2016-12-05 18:59:59")],
)
def test_a_date_lasts_as_long_as_its_precision(date, last):
    assert str(last_moment(date)) == last


@pytest.mark.parametrize(
    ("metadata", "zone"),
    [
        (from_fields({"date": "2016-01-02T18:00:00-05:00"}, []), "-05:00"),
        (from_fields({"date": "2016-01-02", "time": "6:00 PM EST"}, []), "EST"),
        (from_fields({"date": "2016-01-02 18:00", "Timezone": "Europe/Paris"}, []), "Europe/Paris"),
        (from_fields({"date": "2016-01-02", "time": "18:00-19:00"}, []), ""),
        (from_tags({"date": "2016-01-02T18:00:00Z"}), "UTC"),
        (from_name("BBC_20160102T180000Z_News.ts"), "UTC"),
        (from_name("BBC_20160102_180000_News.ts"), ""),
        (merge_metadata(Metadata(date="2016-01-02T18:00:00"), from_name("BBC_20160102T230000Z_News.ts")), ""),
    ],
)
def test_a_zone_is_kept_where_it_is_stated(metadata, zone):
    assert (metadata.date, zone_among(metadata.extra)) == ("2016-01-02T18:00:00", zone)
