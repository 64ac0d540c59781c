import pytest

from analysis.text.spelling_variants import other_spellings


@pytest.mark.parametrize(
    "pair", ["neighbours neighbors", "organisation organization", "centre center", "defence defense", "grey gray"]
)
def test_british_and_american_spellings_lead_to_each_other(pair):
    british, american = pair.split()
    assert american in other_spellings(british)
    assert british in other_spellings(american)


@pytest.mark.parametrize(("word", "another"), [("four", "for"), ("prise", "prize")])
def test_a_short_word_is_not_taken_for_another(word, another):
    assert another not in other_spellings(word)
