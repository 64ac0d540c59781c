import tarfile
from pathlib import Path

import pytest

from analysis.errors import NewsreelError
from analysis.timeline import Span
from search import engine
from search.index.records import SideField
from search.index.store import Index
from search.mentions import chart
from search.mentions.counting import MentionCounter
from search.results import Filters, SearchRequest

FORMAT_4 = Path(__file__).parents[1] / "newsreel/formats/edited-archive-1.tar.gz"


def filler(seconds, word):
    return f"{word} " * 2 * seconds


@pytest.fixture(scope="module")
def news(indexed):
    return indexed(
        {"text": f"Dubai burns. {filler(99, 'one')}Dubai again.", "date": "2016-01-01T17:59:00", "source": "CNN"},
        {"text": f"Now {filler(20, 'two')}Dubai.", "date": "2016-01-01T17:58:50", "source": "Fox"},
        {"text": "Dubai, on some day.", "date": "2016-01"},
        {"text": "Dubai, at some hour.", "date": "2016-01-01"},
        {"text": f"Late {filler(20, 'five')}Dubai.", "date": "2016-01-01T23:59:50"},
        {"text": "Sport.", "date": "2016-01-01T18:30:00", "side_fields": [SideField("title", "Dubai", 0, 0)]},
        {"text": "Dubai, last year.", "date": "2015-01-01T09:00:00", "source": "FOX"},
    )


def found(snapshot, query, sort="oldest", **filters):
    results = engine.search(snapshot, SearchRequest(query, Filters(**filters), sort)).results
    return [(each.story, each.at) for each in results]


def test_the_order_is_that_of_the_hits_and_not_of_the_stories(news):
    timed = [(1, 0), (2, 20.5), (6, 0), (5, 20.5)]
    assert found(news, "Dubai", since="2016-01-01T00") == [(3, 0), (4, 0), *timed]
    assert found(news, "Dubai", "newest", since="2016-01-01T01") == timed[::-1]


def test_a_known_zone_places_a_hit_among_those_of_other_zones(indexed):
    zones = {"2016-01-01T13:00:00": "America/New_York", "2016-01-01T17:00:00": "UTC", "2016-01-01T20:00:00": "+04:00"}
    snapshot = indexed(*({"text": f"Dubai {n}.", "date": d, "more": {"zone": zones[d]}} for n, d in enumerate(zones)))
    assert [key for key, _ in found(snapshot, "Dubai")] == [3, 2, 1]


@pytest.mark.parametrize(
    ("dates", "hits"),
    [
        ("date:2016-01-01T17", [(1, 0), (2, 20.5)]),
        ("date:2016-01-01T18:00", [(1, 100)]),
        ("date:2016-01-01T17:58", []),
        ("date:2016-01-01T17:59:20..2016-01-01T18:00:10", []),
        ("since:2016-01-02", [(5, 20.5)]),
        ("date:2016-01-01..2016-01-15", [(4, 0), (1, 0), (2, 20.5), (6, 0), (5, 20.5)]),
    ],
)
def test_dates_select_hits_and_a_vague_date_must_lie_wholly_inside_them(news, dates, hits):
    assert found(news, f"Dubai {dates}") == hits


@pytest.mark.parametrize("period", ["hour", "day", "week", "month", "year"])
def test_each_point_of_a_chart_opens_its_own_stories_and_hits(news, period):
    (series,) = chart(news, ["Dubai"], Filters(), period, False).series
    assert series.undated + sum(point.mentions or 0 for point in series.points) == 7
    for point in (point for point in series.points if point.searched):
        chosen = Filters(since=point.since, until=point.until, spoken=True)
        results = engine.search(news, SearchRequest(series.exact_query, chosen)).results
        assert (len(results), sum(len(each.hits) for each in results)) == (point.stories, point.mentions)


def test_an_hourly_chart_shares_out_airtime_and_skips_the_days_without_recordings(news):
    (series,) = chart(news, ["Dubai"], Filters(), "hour", False).series
    filled = {point.period: (point.mentions, round(point.hours * 3600)) for point in series.points if point.searched}
    assert filled == {
        "2015-01-01T09:00": (1, 2),
        "2016-01-01T17:00": (2, 81),
        "2016-01-01T18:00": (1, 42),
        "2016-01-01T23:00": (0, 10),
        "2016-01-02T00:00": (1, 11),
    }
    assert (len(series.points), series.undated) == (15 + 24 + 1, 2)


def test_a_single_day_is_charted_by_the_hour(news):
    assert chart(news, ["Dubai"], Filters(since="2016-01-01T12", until="2016-01-01"), None, False).period == "hour"


def test_mentions_are_listed_as_they_aired_across_channels(news):
    mentions = MentionCounter(news, "Dubai date:2016-01-01T17..2016-01-01T18", Filters()).mentions()
    assert [key for key, _ in mentions] == [1, 2, 1]


def test_a_chart_has_one_series_for_a_source_in_any_letter_case(news):
    series = chart(news, ["Dubai"], Filters(), "all", True).series
    assert {each.source.lower(): each.stories for each in series} == {"cnn": 1, "fox": 2, "": 3}


def test_one_recordings_stories_keep_their_order_without_a_time_of_day(indexed):
    spans = [Span(60, 90), Span(0, 30), Span(30, 60)]
    snapshot = indexed(*({"text": f"Item {span.end}.", "more": {"span": span, "recording": "r"}} for span in spans))
    assert [key for key, _ in found(snapshot, "")] == [2, 3, 1]


def test_an_index_of_format_4_answers_by_the_starts_of_recordings(tmp_path):
    with tarfile.open(FORMAT_4) as packed:
        packed.extractall(tmp_path, filter="data")
    snapshot = Index(next(tmp_path.glob("*/index/4-*"))).snapshot()
    assert not snapshot.has_airtimes
    everything = engine.search(snapshot, SearchRequest("", sort="oldest"))
    assert len(everything.results) == everything.total > 2 and everything.facets["source"]
    assert found(snapshot, "warehouse since:2016-01-01T18:00", "newest") and found(snapshot, 'tag:"follow up"')
    assert not found(snapshot, "warehouse", since="2016-01-01T18:01")
    (series,) = chart(snapshot, ["warehouse date:2016-01-01"], Filters(), None, True).series
    assert [(point.period, point.mentions > 0) for point in series.points] == [("2016-01-01", True)]
    assert list(MentionCounter(snapshot, "warehouse", Filters()).mentions())
    with pytest.raises(NewsreelError, match="rebuilt"):
        chart(snapshot, ["warehouse"], Filters(), "hour", False)
