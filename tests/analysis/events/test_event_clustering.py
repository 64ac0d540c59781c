import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.events.clustering import MIN_LINK, Block, clusters
from analysis.events.leads import Candidate, best_lead
from analysis.events.profiling import profile_of
from analysis.events.same_event import Report, chances, keys_of


def as_sets(groups, names):
    return {frozenset(names[row] for row in group) for group in groups}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 12))
def test_the_order_of_the_rows_changes_no_group(seed, size):
    random = np.random.default_rng(seed)
    upper, order = np.triu(random.random((size, size)) ** 3, 1), random.permutation(size)
    matrix = upper + upper.T + np.eye(size)
    assert as_sets(clusters(matrix), range(size)) == as_sets(clusters(matrix[order][:, order]), order)


def test_a_story_that_is_like_two_others_joins_them_unless_people_parted_them():
    matrix = np.array([[1, 0.2, 0.8], [0.2, 1, 0.7], [0.8, 0.7, 1]])
    assert len(clusters(matrix[:2, :2])) == 2 and len(clusters(matrix)) == 1
    assert clusters(matrix, [Block([0], True), Block([1], True), Block([2])]) == [[0, 2], [1]]


def test_stories_in_other_languages_are_joined_by_their_words_alone():
    texts = [
        ("es", "Un incendio destruyó un almacén de muebles en Valencia e hirió a tres bomberos."),
        ("es", "Una estufa causó el incendio del almacén de muebles de Valencia, con tres bomberos heridos."),
        ("es", "Un incendio destruyó una escuela en Bogotá e hirió a dos profesores."),
        ("zh", "上海外滩发生踩踏事件，造成35人死亡，43人受伤。"),
        ("zh", "上海外滩踩踏事件死亡人数上升到36人，市政府展开调查。"),
        ("en", ""),
    ]
    same_vector = [np.ones(384, np.float32)]
    found = chances([Report(profile_of("", [text], same_vector, language), 0) for language, text in texts])
    assert np.argwhere(np.triu(found, 1) >= MIN_LINK).tolist() == [[0, 1], [3, 4]]


def test_a_story_of_a_few_words_is_filed_under_none():
    assert not keys_of(profile_of("", ["Thanks, John."], [], "en"))


def test_the_lead_is_the_story_whose_words_the_others_bear_out():
    titles = ["Sanitation crews hard at work", "Cusco landslide buries village, killing 14", "Cusco mudslide"]
    summary = "A landslide has buried a village near Cusco, killing 14."
    assert best_lead([Candidate(title, "generated", summary, 0.5) for title in titles]) == 1
