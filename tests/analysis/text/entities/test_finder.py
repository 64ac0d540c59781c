import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.text.entities.finder import EntityFinder
from analysis.text.entities.ner import tag_entities
from analysis.text.sentences import transcript_of
from analysis.timeline import Evidence, Span
from tests.newscasts import newscast

STORY = (
    "Angela Merkel met officials of the World Health Organization in Geneva on Monday. "
    "Merkel said that Germany would pay more. Critics in Berlin called Merkel's promise too small."
)


def named_in(text, language="en"):
    story = Evidence(transcript_of(text, language), Span(0, len(text)), timed=False)
    return [each[:2] for each in EntityFinder(story).entities(story)]


def named_in_the_last_of(*stories):
    broadcast, starts = newscast(*stories)
    return [name for name, *_ in EntityFinder(broadcast).entities(broadcast.during(starts[-1], broadcast.span.end))]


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


def test_a_broadcaster_and_its_staff_are_not_among_the_names_of_its_stories():
    report = (
        "The river has flooded Cairo, officials told CNN. CNN's Tom Okafor went to see. What Tom Okafor saw was mud."
    )
    assert named_in_the_last_of("This is CNN.", "Susan Park, CNN, London.", report) == ["Cairo"]


def test_a_surname_takes_its_full_name_from_another_story():
    earlier = "Senator Maria Lindqvist has resigned. Few expected Maria Lindqvist to go so soon."
    assert named_in_the_last_of(earlier, "The race to succeed Senator Lindqvist has begun.") == ["Maria Lindqvist"]


def test_a_surname_that_two_people_share_is_given_to_neither():
    earlier = "Maria Lindqvist sued Peter Lindqvist today. Peter Lindqvist says that Maria Lindqvist is wrong."
    assert named_in_the_last_of(earlier, "The race to succeed Senator Lindqvist has begun.") == ["Lindqvist"]


def test_a_surname_that_nothing_resolves_is_left_open_however_famous():
    assert named_in("President Obama spoke today.") == [("Obama", "person")]


def test_a_titled_surname_is_not_taken_for_a_relative_who_is_named_without_that_title():
    found = named_in("President Obama spoke today, and Michelle Obama stayed at home.")
    assert {name for name, _ in found} == {"Obama", "Michelle Obama"}


@pytest.mark.parametrize(
    ("said", "names"),
    [
        ("Will Helen Marsh resign? Nobody can say.", ["Helen Marsh"]),
        ("Will Marsh has resigned. Friends of Will Marsh are sad.", ["Will Marsh"]),
        (
            "Police say that Nathan hill fled. They found Nathan hill's car, and Denise hill was in it.",
            ["Nathan Hill", "Denise Hill"],
        ),
        ("Police say that Nathan fled. They found Nathan in a car.", []),
        ("The court heard Peter Lindqvist Jr. blame Peter Lindqvist today.", ["Peter Lindqvist", "Peter Lindqvist Jr"]),
    ],
)
def test_capitals_do_not_mislead_about_where_a_name_begins_and_ends(said, names):
    assert sorted(named_in_the_last_of(said)) == sorted(names)


def test_a_role_is_taken_word_for_word_from_an_introduction():
    text = "Today former Ohio Governor Helen Marsh told reporter Tom Okafor that she would run."
    story = Evidence(transcript_of(text, "en"), Span(0, len(text)), timed=False)
    roles = {each.name: each.role for each in EntityFinder(story).entities(story) if each.kind == "person"}
    assert roles == {"Helen Marsh": "Former Ohio Governor", "Tom Okafor": ""}


def test_a_garbled_word_in_a_broadcast_is_no_name():
    assert named_in_the_last_of("The mayor of Boston told Frebtz that the bridge is safe.") == ["Boston"]


def test_texts_that_are_read_together_keep_their_own_names():
    texts = ["She flew to Paris", "Hilton said so", "nothing happened"] * 20
    assert [[name for name, _ in found] for found in tag_entities(texts)] == [["Paris"], ["Hilton"], []] * 20


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(
        st.sampled_from(["Mr.", "Obama", "The", "U.S.", "of", "O'", "-", "(Ann", "Hall,", "É", "中", "met."]),
        min_size=1,
    )
)
def test_any_words_give_tidy_names(words):
    for names in (named_in_the_last_of(" ".join(words)), [name for name, _ in named_in(" ".join(words))]):
        assert all(name == " ".join(name.split()) != "" for name in names)


def test_a_language_that_the_tagger_does_not_know_gets_no_guesses():
    assert named_in("Die Kanzlerin hat am Montag den Vertrag unterschrieben.", "de") == []


@pytest.mark.parametrize("place", ["Hawai‘i", "Hawai'i", "Sana'a"])
def test_a_name_goes_on_past_an_apostrophe_within_it(place):
    assert named_in(f"The storm reached {place}’s coast, and people in {place} left.") == [(place, "place")]
