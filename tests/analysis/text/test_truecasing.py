import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.text.truecasing import in_lexicon, is_name, truecase_text


@pytest.mark.parametrize(
    "text",
    [
        "Good morning. I'm joined by John McCain in New York, where the FBI met NATO on Friday.",
        "He told us that the U.S. economy may grow in May.",
        "Senator Bill Nelson said the bill would pass at 6:00 p.m. in Washington.",
        "O'Brien's anti-Russian speech was on an iPhone at AT&T for the 21st time.",
        "They spoke to Zbignova Krantzler.\nIt's over",
        "Too much ain't never enough.",
        "Wow. Yeah. That was Kim Jong-Un, at the UN.",
        "One life was lost, and the best of here and now is gone.",
        "Smoke billowed from the tower, and the crowd stampeded and caterwauled outside.",
        "The mother of Ethan Couch is back.",
        "He sat on the couch.",
        "And good morning to you.",
    ],
)
def test_capitals_are_restored(text):
    assert truecase_text(text.upper(), "en") == text


def test_a_surname_that_is_a_common_word_is_known_from_the_rest_of_the_text():
    named = "Police found Ethan Couch in Mexico. Ethan Couch had fled with his mother, Tonya Couch. "
    alone = "Officials say Couch will be sent back."
    assert truecase_text(alone.upper(), "en") == alone.replace("Couch", "couch")
    assert truecase_text((named + alone).upper(), "en") == named + alone


def test_a_regular_inflection_of_a_common_word_is_no_name():
    assert not in_lexicon("billowed")
    assert is_name("Krantzling")
    assert not is_name("billowed")


def test_mixed_case_is_left_alone_but_for_whole_sentences_in_capitals():
    assert truecase_text("NASA, the FBI and eBay agree. THE PORT IS OPEN AGAIN. They do.") == (
        "NASA, the FBI and eBay agree. The port is open again. They do."
    )


def test_a_name_that_the_captioner_began_in_mixed_case_ends_in_lower_case():
    assert truecase_text("THEY SPOKE TO LaQUAN McENTIRE TODAY.") == "They spoke to LaQuan McEntire today."


def test_teleprinter_spacing_is_closed_up():
    assert truecase_text("THE PORT IS OPEN . WHO KNEW ?") == "The port is open. Who knew?"


def test_other_languages_get_sentence_case_and_well_known_names():
    assert truecase_text("EL BARCO SALIÓ DE MADRID. ¿DÓNDE ESTÁ?", "es") == "El barco salió de Madrid. ¿Dónde está?"


@settings(derandomize=True, deadline=None)
@given(st.text("ABIOMCÉ'’.-&1 \n\"", max_size=60).filter(lambda text: " ." not in text))
def test_nothing_but_case_changes(text):
    assert truecase_text(text).upper() == text
