import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.text.normalisation import terms_in, terms_of


def forms(text):
    return [term.form for term in terms_in(text)]


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("$1.5bn", "one point five billion dollars"),
        ("5,000,000", "five million"),
        ("3,200", "three thousand two hundred"),
        ("76%", "seventy six per cent"),
        ("in 1905", "in nineteen oh five"),
        ("2015", "two thousand and fifteen"),
        ("the 1990s", "the nineteen nineties"),
        ("21st", "twenty-first"),
        ("Feb. 7", "february seventh"),
        ("10:30", "ten thirty"),
        ("200 and 300", "two hundred and three hundred"),
        ("20, 30", "twenty, thirty"),
        ("N.F.L.", "n f l"),
        ("the US", "the u. s."),
        ("Dr. O'Brien's", "doctor obrien"),
    ],
)
def test_written_and_spoken_ways_agree(written, spoken):
    assert forms(written) == forms(spoken)


def test_small_words_are_not_taken_for_abbreviations():
    assert forms("GIVE US A B MOVIE") == ["give", "us", "a", "b", "movie"]


WORDS = ["$", "$5", "a", "n", "twenty", "hundred", "and", "point", "oh", "per", "1.2.3", "5m", "%", "may", "1,", "²"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS) | st.text(min_size=1, max_size=4), max_size=8), st.sampled_from(["en", "fr"]))
def test_terms_are_single_tokens_that_point_at_their_words_in_order(words, language):
    terms = terms_of(words, language)
    assert all(term.form.split() == [term.form] and 0 <= term.first <= term.last < len(words) for term in terms)
    assert [term.first for term in terms] == sorted(term.first for term in terms)


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize(
    ("written", "typed"),
    [
        *((f"O{mark}ahu", "Oahu") for mark in "ʻʼʾʿ‘’'`´′ꞌ"),
        ("ʻEwa", "Ewa"),
        ("Łódź Tromsø Diyarbakır Gießen", "Lodz Tromso Diyarbakir Giessen"),
        ("Þórður Għargħur Paral·lel", "Thordur Gharghur Parallel"),
        ("ﬁnal Ĳssel Æbeltoft cœur", "final IJssel Aebeltoft coeur"),
    ],
)
def test_a_name_is_the_same_term_without_the_letters_that_a_keyboard_lacks(written, typed, language):
    assert [term.form for term in terms_in(written, language)] == [term.form for term in terms_in(typed, language)]
