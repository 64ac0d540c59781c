import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.text.entities.grouping import Attested, groups_of
from analysis.text.entities.spellings import MAX_SHARED_NAMES, MIN_SAME_CHANCE, blocking_keys, chance_of_same, key_of


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("person", "Nathalie Okonkwo", "Natalie Okonkwo"),
        ("person", "Senator José Núñez", "JOSE NUNEZ"),
        ("person", "Helen R. Lindqvist", "Helen Lindqvist"),
        ("organisation", "Sky Jet", "SkyJet"),
        ("place", "Ouagadougou", "Ouagadougu"),
    ],
)
def test_spellings_of_one_name_are_found_and_joined(kind, one, other):
    assert chance_of_same(one, other, kind) >= MIN_SAME_CHANCE
    assert key_of(one, kind) == key_of(other, kind) or set(blocking_keys(one, kind)) & set(blocking_keys(other, kind))


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("person", "Peter Lindqvist", "Peter Lindqvist Jr."),
        ("person", "Peter A. Lindqvist", "Peter B. Lindqvist"),
        ("person", "Peter Lindqvist", "Petra Lindqvist"),
        ("person", "Lindqvist", "Lindquist"),
        ("place", "Iran", "Iraq"),
        ("place", "Austria", "Australia"),
        ("organisation", "Channel 4", "Channel 5"),
    ],
)
def test_near_names_stay_apart_even_in_the_closest_company(kind, one, other):
    assert chance_of_same(one, other, kind, MAX_SHARED_NAMES) < MIN_SAME_CHANCE


def test_a_name_that_could_be_the_fathers_or_the_sons_joins_neither():
    spellings = {name: Attested(name, 1) for name in ("Peter A. Marsh", "Peter B. Marsh", "Peter Marsh")}
    chances = {(name, "Peter Marsh"): 0.9 for name in ("Peter A. Marsh", "Peter B. Marsh")}
    assert len(groups_of("person", spellings, chances, [])) == 3


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    *[st.lists(st.sampled_from(["Dr.", "Ann", "Lee", "Jr", "-", "É", "中", "A.", "'"]), min_size=1).map(" ".join)] * 2
)
def test_any_two_names_have_one_chance_whichever_comes_first(one, other):
    assert blocking_keys(one, "person") and key_of(one, "person")
    assert 0 <= chance_of_same(one, other, "person") == chance_of_same(other, one, "person") <= 1
