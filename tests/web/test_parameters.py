from newsreel.web.parameters import FilterParameters
from search.results import FACETS


def test_the_filter_parameters_are_the_facets_and_the_dates():
    others = "since", "until", "adverts", "also", "lacking", "spoken", "event"
    assert tuple(FilterParameters.model_fields) == (*FACETS, *others)
