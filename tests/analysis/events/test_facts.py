import pytest

from analysis.events.facts import fact_of, repeats

TOLD = ["A landslide has buried a village near Cusco, killing 14 people.", "Residents blame a leaking reservoir."]


@pytest.mark.parametrize(
    ("sentence", "is_repeat"),
    [
        ("Fourteen people were killed when a landslide buried a village near Cusco.", True),
        ("Local residents say that a leaking reservoir is to blame.", True),
        ("A landslide has buried a village near Cusco, and 15 people are dead.", False),
        ("Engineers deny that a leaking reservoir is to blame.", False),
        ("The army is flying in tents and drinking water.", False),
    ],
)
def test_a_fact_in_other_words_is_a_repeat_and_a_change_is_not(sentence, is_repeat):
    assert repeats(sentence, TOLD) == is_repeat and not repeats(sentence, [])


def test_repeats_are_found_in_other_languages():
    told = ["Un alud sepultó un pueblo cerca de Cusco y dejó 14 muertos."]
    assert repeats("Cerca de Cusco, un alud sepultó un pueblo.", told, "es")
    assert not repeats("El ejército lleva tiendas y agua potable.", told, "es")


@pytest.mark.parametrize(
    ("sentence", "figures"),
    [
        ("At least 14 are dead and forty-two injured.", {"<dead>": "14", "<hurt>": "42"}),
        ("The death toll has risen to 1,200.", {"<dead>": "1200"}),
        ("It killed 14 people, injuring 3.", {"<dead>": "14", "<hurt>": "3"}),
        ("Nine of the 80 passengers died.", {"<dead>": "9"}),
        ("Six of the dead were children.", {}),
        ("Two more bodies from Flight 447 arrived at 6 p.m.", {}),
        ("A slide in 1970 killed 600.", {}),
        ("On 21 July the toll from the slide in the valley stood at 15.", {"<dead>": "15"}),
        ("Repairs will cost $2.5 million.", {"dollar": "2.5 million"}),
    ],
)
def test_a_figure_is_read_with_what_it_counts(sentence, figures):
    assert dict(fact_of(sentence).figures) == figures


def test_a_refusal_is_no_doubt():
    assert fact_of("The owner denies neglect.").doubts and not fact_of("The owner has been denied bail.").doubts
