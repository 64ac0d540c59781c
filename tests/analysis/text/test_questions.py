import pytest

from analysis.text.questions import expects_answer, query_topic


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("Tell me about the peacock", "the peacock"),
        ("can you find any stories on floods", "floods"),
        ("What did Obama say about Cuba?", "What did Obama about Cuba?"),
        ("show trial", "show trial"),
        ("search for survivors", "search for survivors"),
        ("talks about peace", "talks about peace"),
    ],
)
def test_the_asking_goes_and_the_subject_stays(query, subject):
    assert query_topic(query) == subject


@pytest.mark.parametrize(
    "query",
    ["Why did it sink?", "who won the cup", "did the mayor resign", "tell me when it opens", "will the port close",
     "in which year was it", "Harwick fire cause?", "at the mill how many died", "WHO WON THE CUP", "What’s a levee"],
)  # fmt: skip
def test_a_question_expects_an_answer_with_or_without_its_mark(query):
    assert expects_answer(query)


@pytest.mark.parametrize(
    "query",
    ["mill fire", "The Who", "WHO flu warning", "IS attack on Mosul", "will smith film", "how to bake bread", "fire?",
     '"what is to be done"', "ask not what your country can do", "tell me about the fire", ""],
)  # fmt: skip
def test_keywords_names_and_quotations_expect_none(query):
    assert not expects_answer(query)
