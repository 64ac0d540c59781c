"""Counts stories by their facets. Values that differ only in letter case are one, as are a name's spellings."""

from collections.abc import Sequence

from tantivy import Query

from search.index.clauses import all_of
from search.index.schema import facet_field, filter_token
from search.index.snapshot import Snapshot
from search.query.filters import having
from search.results import FacetCount

MAX_FACET_VALUES = 12  # that are listed for one facet
MAX_COUNTED_VALUES = 200  # of one facet in one segment of the index; all years are listed


def facet_counts(
    snapshot: Snapshot, stories: Query, facets: Sequence[str], most: int = MAX_FACET_VALUES
) -> dict[str, list[FacetCount]]:
    """Returns each facet's commonest values, each in its commonest spelling."""
    limits = {"size": MAX_COUNTED_VALUES, "segment_size": MAX_COUNTED_VALUES}
    wanted = {facet: {"terms": {"field": facet_field(facet), **limits}} for facet in facets}
    counted = {}
    for facet, found in snapshot.searcher.aggregate(stories, wanted).items():
        merged: dict[str, FacetCount] = {}
        names = snapshot.names.known(facet, [bucket["key"] for bucket in found["buckets"]])
        spellings = dict(names.values())
        for bucket in sorted(found["buckets"], key=lambda bucket: (-bucket["doc_count"], bucket["key"])):
            shown = names[bucket["key"]].shown if bucket["key"] in names else bucket["key"]
            value, count = merged.get(shown.casefold(), (shown, 0))[:2]
            merged[value.casefold()] = FacetCount(value, count + bucket["doc_count"])
        counts = _commonest_first(list(merged.values()))[: None if facet == "year" else most]
        for place, each in enumerate(counts):
            if (own := spellings.get(each.value, [each.value])) != [each.value]:  # one story may have two of them
                counts[place] = each._replace(
                    stories=snapshot.count(all_of([stories, having(facet, each.value, *own)]))
                )
            elif found["sum_other_doc_count"]:
                counts[place] = _recounted(snapshot, stories, facet, each)
        counted[facet] = _commonest_first(counts)
    return counted


def _commonest_first(counts: list[FacetCount]) -> list[FacetCount]:
    return sorted(counts, key=lambda each: (-each.stories, each.value))


def _recounted(snapshot: Snapshot, stories: Query, facet: str, count: FacetCount) -> FacetCount:
    """Makes good what was lost with the rarer values: another spelling, or the share of one segment."""
    searcher = snapshot.searcher
    spelt_so = searcher.doc_freq(facet_field(facet), count.value)
    one_spelling = spelt_so == searcher.doc_freq("chosen", filter_token(facet, count.value))
    if one_spelling and (searcher.num_segments == 1 or count.stories == spelt_so):
        return count
    return count._replace(stories=snapshot.count(all_of([stories, having(facet, count.value)])))
