from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.documents.dates import BadDate, parse_date


@pytest.mark.parametrize(
    ("written", "parsed"),
    [
        ("1969", "1969"),
        ("c. 1975", "1975"),
        ("Spring 1998", "1998"),
        ("2016-01", "2016-01"),
        ("Jan-16", "2016-01"),
        ("Nov-63", "1963-11"),
        ("11/25/1963 0:00", "1963-11-25"),
        ("2016-01-02T00:00", "2016-01-02T00:00:00"),
        ("March 2016", "2016-03"),
        ("03/2016", "2016-03"),
        ("20160102", "2016-01-02"),
        ("Sat, 2nd Jan 2016 6:00 PM", "2016-01-02T18:00:00"),
        ("2016-01-02T18:00:00-05:00", "2016-01-02T18:00:00"),
        ("25/11/63", "1963-11-25"),
        ("25-Nov-63", "1963-11-25"),
        ("11/25/1963 18:30", "1963-11-25T18:30:00"),
        ("02.01.2016", "2016-01-02"),
        ("42371", "2016-01-02"),
        ("n.d.", ""),
        (" ", ""),
    ],
)
def test_a_date_is_as_precise_as_it_was_written(written, parsed):
    assert parse_date(written) == parsed


def test_an_ambiguous_date_needs_its_order_stated():
    with pytest.raises(BadDate, match="1 February or 2 January"):
        parse_date("01/02/2024")
    assert parse_date("01/02/2024", day_first=False) == "2024-01-02"


@pytest.mark.parametrize(
    "written", ["2016-13-01", "30/02/2016", "Friday", "March 3", "Jan 16", "1970s", "18:00", "9999"]
)
def test_nothing_is_made_up_for_what_is_not_a_date(written):
    with pytest.raises(BadDate):
        parse_date(written)


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1900, 1, 1), date(2025, 1, 1)), st.sampled_from(["%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d/%m/%Y"]))
def test_every_spelling_of_a_day_is_that_day(day, spelling):
    assert parse_date(day.strftime(spelling), day_first=True) == day.isoformat()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["2016", "01", "31", "0", "-", "/", ".", " ", ":", "T", "May", "+"])).map("".join))
def test_any_text_gives_a_settled_date_or_a_message(written):
    try:
        parsed = parse_date(written)
    except BadDate as error:
        assert "Write it as" in str(error)
    else:
        assert parse_date(parsed) == parsed
