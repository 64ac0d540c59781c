"""The way of a query: parse, rank, list, fold, and say why. It knows stories only by their keys."""

from collections.abc import Sequence
from dataclasses import replace

from tantivy import Query

from search import guidance
from search.candidates import Candidate
from search.entries import facet_field
from search.filters import HIDDEN, filter_queries
from search.index import Snapshot, all_of, any_of, one_of, within, without
from search.parser import parse
from search.plan import Plan, plan_of
from search.query import Group, Near, Node, Text
from search.ranking import nearness, rank, read
from search.repeats import FOLDED, folded
from search.results import EVIDENCE, FACETS, Count, Hit, Located, Request, Result, Results
from search.snippets import hits_of, result_of
from search.soundalikes import find_sounds

NEAR_MATCHES = 5
FACET_VALUES = 12


def search(snapshot: Snapshot, request: Request, synonyms: str = "") -> Results[int]:
    tree = parse(request.query)
    listing = Listing(snapshot, plan_of(tree, snapshot, synonyms), request)
    plan, first = listing.plan, (max(request.page, 1) - 1) * request.limit
    groups, scores = listing.ordered(first + request.limit)
    stories = snapshot.count(listing.shown)
    results = Results(
        request,
        terms=[each.label for each in plan.terms],
        results=listing.described({key: groups[key] for key in list(groups)[first : first + request.limit]}, scores),
        total=stories - sum(map(len, groups.values())),
        stories=stories,
        hidden=snapshot.count(all_of([listing.matching, HIDDEN])) if listing.hiding else 0,
        weak=0 < stories == sum(not each.convincing for each in listing.head.values()),
        absent=[each.label for each in plan.terms if not each.stories],
    )
    if not stories and (loose := loosened(tree)) != tree:
        nearby = Listing(snapshot, plan_of(loose, snapshot, synonyms), replace(request, sort="relevance"))
        groups, scores = nearby.ordered(NEAR_MATCHES)
        results = replace(results, near=nearby.described(dict(list(groups.items())[:NEAR_MATCHES]), scores))
    if not request.guidance:
        return results
    convincing = [each.entry for each in listing.head.values() if each.convincing]
    return replace(
        results,
        facets=listing.facets(),
        did_you_mean=guidance.respelt(request.query, plan, snapshot, answered=bool(convincing)),
        refinements=guidance.refinements(convincing, plan, snapshot),
    )


def run(snapshot: Snapshot, request: Request, synonyms: str = "") -> list[int]:
    """The keys that `search` lists, each followed by its repeats; or its near matches, when it lists nothing."""
    tree = parse(request.query)
    for each in dict.fromkeys([tree, loosened(tree)]):
        if groups := Listing(snapshot, plan_of(each, snapshot, synonyms), request).ordered(request.limit)[0]:
            return [key for leader, repeats in groups.items() for key in (leader, *repeats)][: request.limit]
    return []


def locate(snapshot: Snapshot, query: str, stories: Query, synonyms: str = "") -> Located:
    """The hits in these stories, whether or not they satisfy the whole query."""
    tree = parse(query)
    keys = snapshot.numbers("key", snapshot.addresses(stories))
    hits: list[Hit] = []
    labels: list[str] = []
    for each in dict.fromkeys([tree, loosened(tree)]):
        plan, candidates = plan_of(each, snapshot, synonyms), [Candidate(key) for key in keys]
        read(candidates, plan, snapshot, sounds=False, phonemes=0, first=0)
        find_sounds(candidates, plan, snapshot, limit=500)
        hits = sorted((hit for candidate in candidates for hit in hits_of(candidate)), key=lambda hit: hit.start)
        labels = [term.label for term in plan.terms] if hits or not labels else labels
        if hits:
            break
    return Located(labels, hits)


def loosened(node: Node) -> Node:
    """With the words of its phrases as plain words."""
    if isinstance(node, Text) and node.manner == "exact" and not node.field:
        return Text(node.text)
    if isinstance(node, Near) or (isinstance(node, Group) and node.join == "beside"):
        return Group("beside", tuple(map(loosened, node.parts)))
    return node


class Listing:
    """The stories that a request matches: all that have every term, and the others that the ranking admits."""

    def __init__(self, snapshot: Snapshot, plan: Plan, request: Request) -> None:
        self.plan, self._snapshot, self._request = plan, snapshot, request
        filters = filter_queries(request.filters)
        self.hiding = not (request.filters.adverts or request.filters.facets.get("kind") or plan.names_kind)
        ranked = rank(snapshot, plan, filters, request.evidence, self.hiding) if plan.terms else []
        self.head = {each.key: each for each in ranked if not (self.hiding and each.entry.hidden)}
        self.matching = one_of("key", [each.key for each in ranked])
        # Text with no word in it, such as "???", finds nothing, whereas no text at all lists everything.
        if request.evidence == EVIDENCE and (plan.terms or plan.required or not request.query.strip()):
            self.matching = any_of([self.matching, all_of([plan.complete, *filters])])
        self.shown = without(self.matching, HIDDEN) if self.hiding else self.matching

    def ordered(self, depth: int) -> tuple[dict[int, list[int]], dict[int, float]]:
        """At least so many results, each with its repeats, and their scores."""
        snapshot, depth = self._snapshot, depth + FOLDED
        scores = {key: each.score + each.bonus for key, each in self.head.items()}
        if self._request.sort != "relevance" or not self.plan.terms:
            hits = snapshot.top(self.shown, depth, "oldest" if self._request.sort == "oldest" else "newest")
            return folded(snapshot, snapshot.numbers("key", [address for _, address in hits])), scores
        # `a OR source:b` matches stories that have none of the terms.
        words = any_of([*(each.query for each in self.plan.terms), *self.plan.required])
        rest = list(snapshot.scores(within(words, [without(self.shown, one_of("key", self.head))]), depth))
        keys = [*self.head, *rest]
        if self.plan.short and self._request.evidence == EVIDENCE:
            wanted = {number for number, each in enumerate(self.plan.terms) if each.wanted}
            inexact = {key for key, each in self.head.items() if not each.spelt() >= wanted}
            keys.sort(key=inexact.__contains__)
        ceiling = float("inf")
        for key in keys:
            scores[key] = ceiling = min(scores.get(key, 1.0), ceiling * 0.9999)
        return folded(snapshot, keys), scores

    def described(self, groups: dict[int, list[int]], scores: dict[int, float]) -> list[Result[int]]:
        unread = {key: Candidate(key) for key in groups if key not in self.head}
        read(list(unread.values()), self.plan, self._snapshot, sounds=False, phonemes=0, first=0)
        for candidate in unread.values() if self.plan.terms else ():
            nearness(candidate, self.plan)
        candidates = self.head | unread
        return [result_of(candidates[key], self.plan, scores.get(key, 0.0), repeats) for key, repeats in groups.items()]

    def facets(self) -> dict[str, list[Count]]:
        """Kinds are counted with the hidden ones, since choosing a kind shows them."""
        counted = _counts(self._snapshot, self.shown, [facet for facet in FACETS if facet != "kind"])
        counted |= _counts(self._snapshot, self.matching, ["kind"])
        counted["year"].sort(reverse=True)
        return {facet: counted[facet] for facet in FACETS if counted[facet]}


def _counts(snapshot: Snapshot, query: Query, facets: Sequence[str]) -> dict[str, list[Count]]:
    wanted = {
        facet: {
            "terms": {
                "field": facet_field(facet),
                "size": 200 if facet == "year" else FACET_VALUES,
                "segment_size": 200,
            }
        }
        for facet in facets
    }
    return {
        facet: sorted(
            (Count(row["key"], row["doc_count"]) for row in found["buckets"]), key=lambda c: (-c.stories, c.value)
        )
        for facet, found in snapshot.searcher.aggregate(query, wanted).items()
    }
