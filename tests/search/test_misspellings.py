"""Names are found where captioners misspelt them, though other stories have them right."""

import pytest

from analysis.text.sentences import words_of
from search import engine
from search.index.clauses import term
from search.index.records import paragraph_of
from search.mentions import chart
from search.ranking.phonetic_search import RARE_DOC_FREQ
from search.results import Filters, SearchRequest

STORIES = {
    "right": "Police say Emmanuel Lutchman planned an attack on a bar in Rochester, and he is in custody.",
    "right again": "Prosecutors charged Lutchman, who bought a machete and masks for the attack.",
    "misspelt": "Neighbours in Rochester say Emmanuel Luchman was quiet, and never spoke of an attack.",
    "minister": "The envoy Kowalczyk signed the treaty, and flew home.",
    "slip": "Then the envoy Kowalchyk read out the treaty, to applause.",
    "austria": "Snow closed the passes of Austria, and trains stopped.",
    "australia": "Fires burn across Australia, and roads are closed.",
    "israel": "Talks resumed in Israel, officials said.",
    "israeli": "An Israeli novelist won the prize, her first.",
    "desert": "Rain fell on the desert, for once.",
    "dessert": "The chef made a dessert, with pears.",
}
NAMES = dict(enumerate(STORIES, 1))


def written(text, language="en", **fields):
    return {"text": text, "more": {"paragraphs": [paragraph_of(words_of(text), language)], **fields}}


@pytest.fixture(scope="module")
def captions(indexed):
    """One name is in so many stories that it is not rare."""
    common = (f"The envoy Kowalczyk spoke of the treaty, on day {day}." for day in range(RARE_DOC_FREQ))
    return indexed(*map(written, [*STORIES.values(), *common]))


def listed(snapshot, query):
    batches = engine.every_result(snapshot, SearchRequest(query))
    return {NAMES[each.story]: each.why for batch in batches for each in batch if each.story in NAMES}


@pytest.mark.parametrize("query", ["Lutchman", "lutchman", "Lutchman AND attack", "Lutchman attack"])
def test_a_misspelling_is_listed_after_the_name_and_says_what_the_captions_have(captions, query):
    found = listed(captions, query)
    assert list(found)[2] == "misspelt" and found["misspelt"] == ["sounds like: Luchman"]


@pytest.mark.parametrize("query", ["Kowalczyk", "Kowalczyk AND treaty"])
def test_a_common_name_has_misspellings_too(captions, query):
    assert listed(captions, query) == {"minister": [], "slip": ["sounds like: Kowalchyk"]}


@pytest.mark.parametrize("query", ["Luchman", "Lutchmann"])
def test_a_misspelt_query_finds_each_spelling_and_is_offered_the_usual_one(captions, query):
    assert set(listed(captions, query)) == {"right", "right again", "misspelt"}
    assert engine.search(captions, SearchRequest("Kowalchyk")).did_you_mean == "Kowalczyk"


@pytest.mark.parametrize("query", ["Austria", "Australia", "Israel", "desert", "Dessert"])
def test_another_name_or_an_ordinary_word_is_no_misspelling(captions, query):
    assert list(listed(captions, query)) == [query.lower()]


@pytest.mark.parametrize("query", ["=Lutchman", '"Lutchman"', "attack NOT Luchman"])
def test_an_exact_or_negated_name_stands_for_its_own_spelling_alone(captions, query):
    assert set(listed(captions, query)) == {"right", "right again"}


def test_a_misspelling_is_marked_in_its_story_and_counted_apart_in_mentions(captions):
    (hit,) = engine.locate(captions, "Lutchman", term("key", 3)).hits
    assert (hit.text, hit.match) == ("Luchman", "sound")
    (point,) = chart(captions, ["Lutchman"], Filters(), "all", False).series[0].points
    assert (point.mentions, point.sound_alikes) == (2, 1)


def test_words_of_another_language_are_not_taken_for_names(indexed):
    snapshot = indexed(
        written("Snow fell, and roads closed."),
        written("Die Kinder schwimmen gern im Freibad, sagt sie.", "de"),
        written("Die Kinder schwammen gern im Freibad, sagt er.", "de"),
    )
    assert engine.run(snapshot, SearchRequest("schwimmen")) == [2]
