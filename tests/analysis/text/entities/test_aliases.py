from collections import Counter

import pytest

from analysis.text.entities.aliases import merge_variants, resolve_alias
from analysis.timeline import Entity


@pytest.mark.parametrize(
    ("full", "variant", "kind"),
    [
        ("Helen Marsh", "Marsh", "person"),
        ("Fredricka Whitfield", "Fredericka Whitfield", "person"),
        ("George W. Bush", "George Bush", "person"),
        ("Helen Marsh", "Helen Marsh Whox", "person"),
        ("National Rifle Association", "NRA", "organisation"),
    ],
)
def test_variants_of_a_name_are_merged(full, variant, kind):
    assert merge_variants(Counter([Entity(full, kind), Entity(variant, kind)])) == {(full, kind): 2}


def test_namesakes_stay_apart():
    people = [Entity(name, "person") for name in ("Bill Clinton", "Hillary Clinton", "Clinton")]
    places = [Entity(name, "place") for name in ("New York", "York", "North Korea", "South Korea")]
    assert set(merge_variants(Counter(people + places))) == {*people[:2], *places}


def test_a_well_known_short_form_stands_for_one_name():
    assert {resolve_alias(form) for form in ("U.S.", "US", "U.S.A.", "America")} == {("United States", "place")}
    assert resolve_alias("Us") is None
