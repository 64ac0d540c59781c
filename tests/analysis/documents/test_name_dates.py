from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.documents.dates import parse_date
from analysis.documents.metadata import Metadata, from_name


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("Coast 10-16-87", "1987-10-16"),
        ("Coast 16_10_87", "1987-10-16"),
        ("Coast 87-10-16", "1987-10-16"),
        ("Coast 10.16.15", "2015-10-16"),
        ("Coast 10161987", "1987-10-16"),
        ("Coast 16Oct1987", "1987-10-16"),
        ("Coast 16-Oct-87", "1987-10-16"),
        ("Coast Oct 16, 87", "1987-10-16"),
        ("Coast 16th of October 1987", "1987-10-16"),
        ("Coast [1987-10-16]", "1987-10-16"),
        ("Coast 1987-1-6", "1987-01-06"),
        ("1987-10-00-Coast", "1987-10"),
        ("Coast.1987.10.16.1080p.WEB.x264", "1987-10-16"),
        ("Coast 16 October 1987 [x7Kq2mP9aZ0]", "1987-10-16"),
        ("198710160700-0730_Coast", "1987-10-16T07:00:00"),
        ("Coast.1987-10-16.07-30", "1987-10-16T07:30:00"),
        ("Coast 1987-10-16 at 7.30.10 PM", "1987-10-16T19:30:10"),
        ("Coast 10-16-87 18h00", "1987-10-16T18:00:00"),
    ],
)
def test_a_date_is_found_however_it_is_written(stem, expected):
    assert from_name(f"{stem}.mp4") == Metadata(title="Coast", date=expected)


@pytest.mark.parametrize(
    "stem",
    ["01-02-98", "03.04.1998", "01021998", "16-10-15", "12-30-45", "01-13-10-05", "1.13.10", "20102011", "Market 2019"],
)
def test_what_has_two_readings_gives_no_date(stem):
    assert from_name(f"Coast {stem}.mp4") == Metadata()


@pytest.mark.parametrize("stem", ["1987-10-16 - 1000 homes", "1987.10.16.1000.homes", "16_Oct_1987_1000_homes"])
def test_a_number_after_a_date_is_no_time(stem):
    assert from_name(f"{stem}.mp4").date == "1987-10-16"


@pytest.mark.parametrize(
    ("name", "title", "zone"),
    [
        ("GMT20230912-083000_Recording_gallery_1280x720.mp4", "Zoom recording", "UTC"),
        ("GMT20230912-083000_Recording.transcript.vtt", "Zoom recording", "UTC"),
        ("GMT20230912-083000_Town-Hall_640x360.mp4", "Town Hall", "UTC"),
        ("Town Hall (2023-09-12 at 08_30 GMT-5).mp4", "Town Hall", "UTC-5"),
        ("20230912T083000+0200 Town Hall.mp4", "Town Hall", "+0200"),
    ],
)
def test_a_meetings_name_gives_its_time_and_zone(name, title, zone):
    assert from_name(name) == Metadata(title=title, date="2023-09-12T08:30:00", extra={"time zone": zone})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.dates(date(1960, 1, 1), date(2025, 1, 1)),
    st.sampled_from(["%m-%d-%y", "%d-%m-%y", "%y-%m-%d", "%d.%m.%Y", "%m.%d.%Y", "%m%d%Y", "%d%b%Y", "%B %d, %Y"]),
)
def test_a_name_gives_the_right_day_or_none(day, spelling):
    assert from_name(f"Coast {day:{spelling}}.mp4").date in ("", day.isoformat())


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(["GMT", "2016", "01", "31", "00", "98", "-", ".", "_", " ", "T", "May", "pm"])).map(
        "".join
    )
)
def test_any_name_gives_a_settled_date_or_none(stem):
    found = from_name(f"{stem}.mp4").date
    assert parse_date(found) == found
