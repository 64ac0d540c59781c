import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.summaries.describe import describe, draft
from analysis.summaries.editing.editor import Editor
from analysis.summaries.extractive.summary import summary, summary_text
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.timeline import StoryKind

SPLIT = "Checking other top stories, law makers have approved a new bridge over the river in Leeds."


def edited(story):
    return Editor(AnalysedStory(story)).edit([0])[0]


@pytest.mark.parametrize(
    ("said", "printed"),
    [
        ("Police say the at tack on the embassy was planned.", "Police say the [attack] on the embassy was planned."),
        ("Crews have recovered nine bodyies from the sea.", "Crews have recovered nine [bodies] from the sea."),
        ("Doctors say his chance of surviv survival is good.", "Doctors say his chance of … survival is good."),
        ("And finally, a fire has gutted the town hall.", "… A fire has gutted the town hall."),
        ("Let's go to Peru now, where miners have blocked a road.", "[In] Peru … miners have blocked a road."),
    ],
)
def test_a_mend_and_an_omission_are_both_shown(spoken, said, printed):
    assert edited(spoken(said)).text == printed


@pytest.mark.parametrize(
    "said",
    [
        "Mayor Ortiz Brenholt has opened a library in Skelwith.",
        "Police say that a banker stole forty paintings.",
        "If the vote fails, the library will close in May.",
        "According to the union, the airline lied to its pilots.",
        "The minister said he would not not answer the question.",
        "U.S. farmers have planted less wheat this year.",
    ],
)
def test_names_sources_conditions_and_denials_are_left_as_they_were_said(spoken, said):
    assert edited(spoken(said)).text == said


def test_a_summary_and_the_title_use_the_mended_words_and_the_stored_sentence_stays_verbatim(spoken):
    described = describe(spoken(SPLIT))
    assert summary_text(summary(described)) == "… [Lawmakers] have approved a new bridge over the river in Leeds."
    assert described.title.startswith("Lawmakers approve new bridge")
    assert described.sentences[0].text == SPLIT


def test_a_sentence_that_was_searched_for_keeps_all_its_words(spoken):
    assert summary_text(summary(describe(spoken(SPLIT)), query="top stories")) == SPLIT


def test_a_summary_stops_before_a_garbled_sentence(spoken):
    lead = "Police have arrested twelve people in dawn raids on a car theft ring in Leeds."
    clean, garbled = (
        summary_text(summary(describe(spoken(f"{lead} Officers seized forty stolen cars from {place}."))))
        for place in ("a warehouse near the airport", "a wear how is near the air pour")
    )
    assert clean.endswith("near the airport.")
    assert garbled == lead


def test_texts_adverts_and_other_languages_are_not_edited(spoken, written):
    for story, kind in (
        (written(SPLIT), StoryKind.NEWS),
        (spoken(SPLIT), StoryKind.COMMERCIAL),
        (spoken("Und nun die die Lage in Hamburg, wo ein Sturm den Hafen traf.", language="de"), StoryKind.NEWS),
    ):
        assert describe(story, kind=kind) == draft(story)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.sampled_from([*SPLIT.split(), "where", "to", "—", '"', "[", "…", "9", "雪", "x" * 500]), min_size=1))
def test_any_words_can_be_edited(spoken, words):
    text, clean, _ = edited(spoken(" ".join(words) + "."))
    assert text
    assert 0 <= clean <= 1
