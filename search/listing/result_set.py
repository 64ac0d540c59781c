"""Orders, counts and pages the stories that a request matches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from tantivy import Query

from search.index.clauses import all_of, any_of, one_of, within, without
from search.index.schema import facet_field
from search.index.snapshot import Snapshot
from search.listing.duplicates import COLLAPSE_DEPTH, collapse_duplicates
from search.listing.snippets import result_of
from search.query.filters import HIDDEN, filter_queries
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate, load_candidates
from search.results import ALL_RETRIEVERS, FACETS, FacetCount, SearchRequest, SearchResult, SearchResults

MAX_FACET_VALUES = 12  # that are listed for one facet
BATCH_STORIES = 500  # that are read at once


class ResultSet:
    """A result set is the stories that pass the ranking's cut-off, and all others that have every term."""

    def __init__(
        self, snapshot: Snapshot, plan: QueryPlan, request: SearchRequest, ranked: list[Candidate], hiding: bool
    ) -> None:
        self.plan, self._snapshot, self._request, self._hiding = plan, snapshot, request, hiding
        self.head = {each.key: each for each in ranked if not (hiding and each.entry.hidden)}
        self._matching = one_of("key", [each.key for each in ranked])
        # Text with no word in it, such as "???", finds nothing, whereas no text at all lists everything.
        if request.retrievers == ALL_RETRIEVERS and (plan.terms or plan.required or not request.query.strip()):
            self._matching = any_of([self._matching, all_of([plan.all_terms_query, *filter_queries(request.filters)])])
        self._shown = without(self._matching, HIDDEN) if hiding else self._matching

    def page(self) -> SearchResults[int]:
        request, snapshot, plan = self._request, self._snapshot, self.plan
        end = max(request.page, 1) * request.limit
        scores, stories = self.ordered(end), snapshot.count(self._shown)
        groups = collapse_duplicates(snapshot, list(scores))
        results = self._results(list(groups)[end - request.limit : end], scores)
        return SearchResults(
            request,
            terms=[each.label for each in plan.terms],
            results=[replace(result, repeats=groups[result.story]) for result in results],
            total=stories - sum(map(len, groups.values())),
            stories=stories,
            hidden=snapshot.count(all_of([self._matching, HIDDEN])) if self._hiding else 0,
            weak=0 < stories == sum(not each.confident for each in self.head.values()),
            absent=[each.label for each in plan.terms if not each.doc_freq],
        )

    def all_results(self) -> Iterator[list[SearchResult[int]]]:
        scores = self.ordered(self._snapshot.size)
        keys = list(scores)
        return (
            self._results(keys[start : start + BATCH_STORIES], scores) for start in range(0, len(keys), BATCH_STORIES)
        )

    def ordered(self, depth: int) -> dict[int, float]:
        """Returns keys in order with their scores, enough for so many results once duplicates are collapsed."""
        snapshot, plan, depth = self._snapshot, self.plan, depth + COLLAPSE_DEPTH
        scores = {key: each.score + each.rerank_bonus for key, each in self.head.items()}
        if self._request.sort != "relevance" or not plan.terms:
            hits = snapshot.top(self._shown, depth, "oldest" if self._request.sort == "oldest" else "newest")
            return {key: scores.get(key, 0.0) for key in snapshot.numbers("key", [address for _, address in hits])}
        # `a OR source:b` matches stories that have none of the terms.
        words = any_of([*(each.query for each in plan.terms), *plan.required])
        keys = [*self.head, *snapshot.scores(within(words, [without(self._shown, one_of("key", self.head))]), depth)]
        if (plan.is_short or not plan.optional) and self._request.retrievers == ALL_RETRIEVERS:
            keys.sort(key=lambda key: key in self.head and not self.head[key].exact)
        falling = accumulate((scores.get(key, 1.0) for key in keys), lambda above, own: min(own, above * 0.9999))
        return dict(zip(keys, falling, strict=True))

    def _results(self, keys: Sequence[int], scores: Mapping[int, float]) -> list[SearchResult[int]]:
        unread = {key: Candidate(key) for key in keys if key not in self.head}
        load_candidates(list(unread.values()), self.plan, self._snapshot)
        return [result_of(self.head.get(key) or unread[key], self.plan, scores[key]) for key in keys]

    def facets(self) -> dict[str, list[FacetCount]]:
        """Counts the stories by facet value.

        Kinds are counted with the hidden ones, since choosing a kind shows them.
        """
        counted = _facet_counts(self._snapshot, self._shown, [facet for facet in FACETS if facet != "kind"])
        counted |= _facet_counts(self._snapshot, self._matching, ["kind"])
        counted["year"].sort(reverse=True)
        return {facet: counted[facet] for facet in FACETS if counted[facet]}


def _facet_counts(snapshot: Snapshot, query: Query, facets: Sequence[str]) -> dict[str, list[FacetCount]]:
    wanted = {
        facet: {
            "terms": {
                "field": facet_field(facet),
                "size": 200 if facet == "year" else MAX_FACET_VALUES,
                "segment_size": 200,
            }
        }
        for facet in facets
    }
    return {
        facet: sorted(
            (FacetCount(row["key"], row["doc_count"]) for row in found["buckets"]), key=lambda c: (-c.stories, c.value)
        )
        for facet, found in snapshot.searcher.aggregate(query, wanted).items()
    }
