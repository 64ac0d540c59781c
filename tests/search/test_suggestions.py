import pytest

from search import engine
from search.listing.suggestions import completions
from search.related import stories_like
from search.results import SearchRequest


@pytest.fixture(scope="module")
def news(indexed):
    return indexed(
        {"text": "The senate debated immigration, and Barack Obama promised a veto.", "person": "Barack Obama"},
        {"text": "Senate leaders say the immigration bill will survive a veto by the president.", "source": "Fox News"},
        "The senate honoured an immigrant who saved a child.",
        *(
            f"Snow fell on {town} overnight."
            for town in ("Boston", "Denver", "Fargo", "Duluth", "Wichita", "Buffalo", "Toledo")
        ),
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("senate imm", ["senate immigration", "senate immigrant"]),
        ("veto barack o", ["veto Barack Obama", "veto barack overnight"]),
        ("veto source:fo", ['veto source:"Fox News"']),
        ("zz", []),
    ],
)
def test_completion_offers_the_commonest_first(news, typed, offered):
    assert completions(typed, news, 8) == offered


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("senate Imigration", "senate Immigration"),
        ("genate", "senate"),
        ("senate", ""),
        ("submarine", ""),
        ("snow Imigration", ""),
    ],
)
def test_a_spelling_comes_from_the_archives_own_words(news, typed, meant):
    assert engine.search(news, SearchRequest(typed)).did_you_mean == meant


@pytest.fixture(scope="module")
def campaign(indexed):
    return indexed(
        *(f"Hillary Clinton spoke in {town}, and left." for town in ("Boston", "Denver", "Fargo", "Duluth")),
        "Bill Clinton has a view on Hilary running, he said.",
        "Hilary Swank won a prize, her second.",
        "Ron Allen reports, and Woody Allen, Tim Allen and Lily Allen do not.",
        *(f"The mayor met Allen on {day}, she said." for day in ("Monday", "Tuesday", "Friday", "Sunday")),
        "Doctor Alan Diehl studies crashes, he said.",
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Hilary Clintin", "Hillary Clinton"),
        ("hilary clinton", "hillary clinton"),
        ('"Hilary Clinton"', '"Hillary Clinton"'),
        ("Hilary Clintin Denver", "Hillary Clinton Denver"),
        ("Hillary Swank", "Hilary Swank"),
        ("Hilary Swank", ""),
        ("Hillary Clinton", ""),
        ("Alan", ""),
    ],
)
def test_a_name_that_some_story_misspells_is_corrected_too(campaign, typed, meant):
    assert engine.search(campaign, SearchRequest(typed)).did_you_mean == meant


def test_refinements_are_words_that_some_results_share(news):
    assert set(engine.search(news, SearchRequest("senate")).refinements) == {"veto", "immigration"}


def test_more_like_this_finds_the_same_subject_and_not_the_rest(news):
    liked = [result.story for result in stories_like(news, 1, 6)]
    assert liked[0] == 2
    assert set(liked) <= {2, 3}
