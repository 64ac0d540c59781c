import pytest

from analysis.text.questions import query_topic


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
