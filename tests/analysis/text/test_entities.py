from collections import Counter

import pytest

from analysis.text.entities import entities, merged
from analysis.text.sentences import transcript_of
from analysis.timeline import Entity, Evidence, Span

STORY = (
    "Angela Merkel met officials of the World Health Organization in Geneva on Monday. "
    "Merkel said that Germany would pay more. Critics in Berlin called Merkel's promise too small."
)


def named_in(text, language="en"):
    return entities(Evidence(transcript_of(text, language), Span(0, len(text)), timed=False))


@pytest.mark.parametrize("written", [str, str.upper, str.lower])
def test_people_places_and_organisations_are_found_in_any_letter_case(written):
    found = named_in(written(STORY))
    assert found[0] == ("Angela Merkel", "person")
    assert set(found[1:]) == {
        ("World Health Organization", "organisation"),
        ("Geneva", "place"),
        ("Germany", "place"),
        ("Berlin", "place"),
    }


def test_those_who_present_the_news_are_not_its_subject():
    text = "Well, Helen, the river has flooded much of Cairo. Tom Okafor, CNN, London."
    assert named_in(text) == [("Cairo", "place")]


@pytest.mark.parametrize(
    ("full", "variant", "kind"),
    [
        ("Barack Obama", "Obama", "person"),
        ("Fredricka Whitfield", "Fredericka Whitfield", "person"),
        ("George W. Bush", "George Bush", "person"),
        ("National Rifle Association", "NRA", "organisation"),
        ("United States", "U.S.", "place"),
    ],
)
def test_variants_of_a_name_are_merged(full, variant, kind):
    assert merged(Counter([Entity(full, kind), Entity(variant, kind)])) == [(full, kind)]


def test_namesakes_stay_apart():
    people = [Entity(name, "person") for name in ("Bill Clinton", "Hillary Clinton", "Clinton")]
    places = [Entity(name, "place") for name in ("New York", "York", "North Korea", "South Korea")]
    assert set(merged(Counter(people + places))) == {*people[:2], *places}


def test_a_language_that_the_tagger_does_not_know_gets_no_guesses():
    assert named_in("Die Kanzlerin hat am Montag den Vertrag unterschrieben.", "de") == []
