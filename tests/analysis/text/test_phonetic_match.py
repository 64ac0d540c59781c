from concurrent.futures import ThreadPoolExecutor

import pytest

from analysis.text.phonemes import pronounce
from analysis.text.phonetic_match import PhonemeText, likely_ngrams, perfect_score


def phoneme_text(*texts):
    return PhonemeText([" ".join(pronounce(word) for word in text.split()) for text in texts])


def test_a_name_is_found_across_word_boundaries():
    texts = phoneme_text("nothing of the kind", "the house of balance the aga opened")
    best = texts.matches(pronounce("balenciaga"), 5, 3)[0]
    assert (best.text, best.first, best.last, best.edges) == (1, 3, 5, 2)


def test_the_same_sounds_get_the_perfect_score():
    (match,) = phoneme_text("a knight").matches(pronounce("night"), 3, 3)
    assert match.score == pytest.approx(perfect_score(pronounce("night")))


def test_no_match_runs_from_one_text_into_the_next():
    assert phoneme_text("we saw the pea", "cock fights").matches(pronounce("peacock"), 10, 3) == []


def test_words_that_are_accounted_for_are_passed_over():
    matches = phoneme_text("kermit has a permit").matches(pronounce("kermit"), 8, 3, known={(0, 0)})
    assert [match.first for match in matches] == [3]


def test_likely_substrings_put_the_true_one_first():
    likely = likely_ngrams("bAtV", 4, 50)
    assert max(likely, key=likely.get) == "bAtV"
    assert "pAtV" in likely


def test_threads_that_switch_voices_get_the_same_pronunciations():
    asked = [
        (f"{word}{ending}", language) for word in ("nation", "chose") for ending in "aeiou" for language in ("en", "fr")
    ]
    alone = [pronounce.__wrapped__(*each) for each in asked]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda each: pronounce.__wrapped__(*each), asked)) == alone
