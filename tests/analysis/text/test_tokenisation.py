import pytest

from analysis.text.tokenisation import content_terms, fold


@pytest.mark.parametrize(
    ("text", "language", "terms"),
    [
        ("The mayor’s U.S. visits", "en", ["mayor", "u.s", "visit"]),
        ("Die Häuser", "de", ["haus"]),
        ("中国的人", "zh", ["中", "国", "人"]),
        ("Habari za leo", "sw", ["habari", "za", "leo"]),
    ],
)
def test_content_terms_are_stems_without_small_words(text, language, terms):
    assert content_terms(text, language) == terms


def test_folding_drops_accents_and_keeps_the_vowels_of_indic_scripts():
    assert fold("São Paulo, Łódź, हिन्दी") == "sao paulo, lodz, हिन्दी"
