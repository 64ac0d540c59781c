import pytest

from analysis.stories.formulas import is_formula


@pytest.mark.parametrize(
    "sentence",
    [
        "Good evening, everyone.",
        "I'm Helen Marsh.",
        "Tom Okafor, BBC News, Nairobi.",
        "Tom Okafor reporting live for us, thanks so much.",
        "Back to you, Helen.",
        "We'll be right back.",
        "That's a look at your morning headlines.",
        "Eight minutes after the hour.",
        "THANK YOU FOR JOINING US.",
        "good morning and welcome",
    ],
)
def test_greetings_hand_overs_and_sign_offs_are_formulas(sentence):
    assert is_formula(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Thanks to a new law, prices fell.",
        "Good news for drivers.",
        "Welcome relief for farmers.",
        "Good evening, a gunman has killed four people in a crowded market.",
        "The minister, CNN reports, has resigned after a scandal.",
        "",
    ],
)
def test_a_sentence_that_holds_news_is_not(sentence):
    assert not is_formula(sentence)
