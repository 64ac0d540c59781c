import pytest

from search import engine
from search.index.records import SideField
from search.results import SearchRequest


@pytest.fixture(scope="module")
def world(indexed):
    return indexed(
        {"text": "El ministro Basques visitó las escuelas de Málaga después de la tormenta.", "language": "es"},
        {"text": "Der Bürgermeister Mayer hat die neuen Häuser an der Hauptstraße eröffnet.", "language": "de"},
        {
            "text": "中 国 经 济 今 年 继 续 增 长。",
            "language": "zh",
            "side_fields": [SideField("translation", "The Chinese economy kept growing this year.", 0, 5)],
        },
        {"text": "美 国 中 部 下 大 雪。", "language": "zh"},
        *(f"The war in the {side} went on." for side in ("north", "south", "east")),
    )


@pytest.mark.parametrize(
    ("query", "story", "match", "text"),
    [
        ("Vázquez", 1, "sound", "Basques"),
        ("malaga", 1, "word", "Málaga"),
        ("escuela", 1, "word", "escuelas"),
        ("Meier", 2, "sound", "Mayer"),
        ("haus", 2, "word", "Häuser"),
        ("HAUPTSTRASSE", 2, "word", "Hauptstraße"),
        ("中国", 3, "word", "中国"),
        ('"继续增长"', 3, "word", "继续增长"),
        ("中国增长", 3, "word", "中国"),
        ("經濟", 3, "sound", "经济"),
        ("economy", 3, "word", "The Chinese economy kept growing this year."),
    ],
)
def test_each_language_is_searched_by_its_own_rules(world, query, story, match, text):
    (result,) = engine.search(world, SearchRequest(query)).results
    assert (result.story, result.hits[0].match, result.hits[0].text) == (story, match, text)


@pytest.mark.parametrize("query", ["submarino nuclear", "Eisenbahn", "足球比赛"])
def test_sharing_a_language_is_no_match(world, query):
    assert engine.search(world, SearchRequest(query)).total == 0
