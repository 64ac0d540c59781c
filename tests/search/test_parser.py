import pytest

from search.query.parser import MAX_CHARACTERS, MAX_DEPTH, MAX_OPERATORS, AmbiguousDate, QueryTooLarge, parse
from search.query.tree import Dates, Group, Near, Not, Text

A, B, C = Text("oil"), Text("gas"), Text("coal")


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("oil  and gas", Text("oil and gas")),
        ("oil AND gas OR coal", Group("or", (Group("and", (A, B)), C))),
        ("oil AND(gas OR coal)", Group("and", (A, Group("or", (B, C))))),
        ("oil NOT gas", Group("implicit", (A, Not(B)))),
        ("oil -gas", Group("implicit", (A, Not(B)))),
        ('oil -"north sea"', Group("implicit", (A, Not(Text("north sea", manner="exact"))))),
        ("oil AND NOT gas", Group("and", (A, Not(B)))),
        ("oil NEAR gas", Near((A, B), 10)),
        ("oil NEAR/3 gas", Near((A, B), 3)),
        ("“not guilty”", Text("not guilty", manner="exact")),
        ("=oil", Text("oil", manner="exact")),
        ("exact:oil", Text("oil", manner="exact")),
        ("immigr*", Text("immigr", manner="prefix")),
        ('Source:"Fox News"', Text("Fox News", "source", "exact")),
        ("source: CNN", Text("CNN", "source")),
        ("title:(oil OR gas)", Group("or", (Text("oil", "title"), Text("gas", "title")))),
        ("date:2016-01", Dates("2016-01", "2016-01")),
        ("date:2015..2016-03", Dates("2015", "2016-03")),
        ("date:[2015 TO 2016]", Dates("2015", "2016")),
        ("date:[2015-01-02 to]", Dates("2015-01-02", "")),
        ("since:2016", Dates("2016", "")),
        ("until:2016", Dates("", "2016")),
        ("NATO AND UN", Group("and", (Text("NATO"), Text("UN")))),
    ],
)
def test_the_syntax_is_read(query, tree):
    assert parse(query) == tree


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("TALKS OF FRANCE AND GERMANY", "talks of france and germany"),
        ("the league (NFL) at 10:30", "the league NFL at 10:30"),
        ('an "open quote', "an open quote"),
        ("oil AND", "oil"),
        ("OR ((oil", "oil"),
        ("Israel - Gaza at -5", "Israel Gaza at -5"),
        ("Breaking: news", "Breaking: news"),
        ("date:yesterday", "yesterday"),
    ],
)
def test_prose_and_broken_syntax_are_plain_words(query, words):
    assert parse(query) == Text(words)


@pytest.mark.parametrize(
    "query", ["a" * (MAX_CHARACTERS + 1), "(" * (MAX_DEPTH + 1) + "oil", "NOT " * (MAX_OPERATORS + 1) + "oil"]
)
def test_a_query_past_a_limit_is_refused(query):
    with pytest.raises(QueryTooLarge):
        parse(query)


def test_a_date_whose_order_is_unknown_is_refused():
    with pytest.raises(AmbiguousDate, match="year first"):
        parse("oil date:01/02/2016")
