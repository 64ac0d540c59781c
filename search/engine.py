"""Takes a query from its text to a page of results. Stories are known here only by their keys."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tantivy import Query

from search.index.snapshot import Snapshot
from search.listing import guidance
from search.listing.listing import Listing
from search.listing.repeats import folded
from search.listing.snippets import hits_of
from search.query.filters import NOT_HIDDEN, filter_queries
from search.query.parser import parse
from search.query.plan import plan_of
from search.query.tree import Node, loosened
from search.ranking.admission import admitted
from search.ranking.candidates import Candidate, read
from search.ranking.reranking import rerank
from search.ranking.scoring import READ, examined
from search.ranking.soundalikes import find_sounds, with_heard_operands
from search.results import EVIDENCE, Located, Request, Result, Results

NEAR_MATCHES = 5  # stories offered when a phrase is not found


def search(snapshot: Snapshot, request: Request, synonyms: str = "") -> Results[int]:
    tree = parse(request.query, snapshot.detail_names)
    listing = _ranked(tree, snapshot, request, synonyms)
    results = listing.page()
    if not results.total and (loose := loosened(tree)) != tree:
        closest = replace(request, sort="relevance", page=1, limit=NEAR_MATCHES)
        results = replace(results, near=_ranked(loose, snapshot, closest, synonyms).page().results)
    if not request.guidance:
        return results
    convincing = [each.entry for each in listing.head.values() if each.convincing]
    return replace(
        results,
        facets=listing.facets(),
        did_you_mean=guidance.respelt(request.query, listing.plan, snapshot, list(listing.head.values())),
        refinements=guidance.refinements(convincing, listing.plan, snapshot),
    )


def _ranked(tree: Node, snapshot: Snapshot, request: Request, synonyms: str) -> Listing:
    filters, evidence = filter_queries(request.filters), request.evidence
    # 1. Plan what to look for, and what a story must satisfy.
    plan = plan_of(tree, snapshot, synonyms)
    if "sounds" in evidence:
        plan = with_heard_operands(plan, partial(plan_of, tree, snapshot, synonyms), snapshot, filters)
    hiding = request.filters.hides_adverts and not plan.names_kind
    # 2. Retrieve by words, sounds and meaning; find the terms and their sound-alikes in each story; score it.
    candidates = examined(snapshot, plan, filters, evidence) if plan.terms else []
    # Adverts and teasers are ranked too, to be counted, unless they crowd out the rest.
    if hiding and sum(each.entry.hidden for each in candidates) > READ / 2:
        candidates = examined(snapshot, plan, [*filters, NOT_HIDDEN], evidence)
    # 3. Rerank the best few with the cross-encoder.
    if "rerank" in evidence:
        rerank(candidates, plan)
    # 4. Apply the cut-off. A subset of the retrievers is only ever measured, so it has none.
    kept = admitted(candidates, plan) if evidence == EVIDENCE else [each for each in candidates if each.score > 0]
    # 5. Add all other stories that have every term; count them, collapse duplicates and make snippets.
    return Listing(snapshot, plan, request, kept, hiding)


def every_result(snapshot: Snapshot, request: Request, synonyms: str = "") -> Iterator[list[Result[int]]]:
    """Yields in batches all that `search` would list on all its pages, without collapsing duplicate airings."""
    return _ranked(parse(request.query, snapshot.detail_names), snapshot, request, synonyms).unfolded()


def run(snapshot: Snapshot, request: Request, synonyms: str = "") -> list[int]:
    """Returns the keys that `search` lists, each followed by its duplicates, or else those of its near matches."""
    tree = parse(request.query, snapshot.detail_names)
    for each in dict.fromkeys([tree, loosened(tree)]):
        if groups := folded(snapshot, list(_ranked(each, snapshot, request, synonyms).ordered(request.limit))):
            return [key for leader, repeats in groups.items() for key in (leader, *repeats)][: request.limit]
    return []


def locate(snapshot: Snapshot, query: str, stories: Query, synonyms: str = "") -> Located:
    """Returns the hits in these stories, whether or not they satisfy the whole query."""
    tree = parse(query, snapshot.detail_names)
    labels: list[str] = []
    for each in dict.fromkeys([tree, loosened(tree)]):
        plan, candidates = plan_of(each, snapshot, synonyms), [Candidate(key) for key in snapshot.keys(stories)]
        read(candidates, plan, snapshot)
        find_sounds(candidates, plan, snapshot.length([stories]), limit=500)
        hits = sorted((hit for candidate in candidates for hit in hits_of(candidate)), key=lambda hit: hit.start)
        if hits:
            return Located([term.label for term in plan.terms], hits)
        labels = labels or [term.label for term in plan.terms]
    return Located(labels, [])
