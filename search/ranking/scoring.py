"""Reads the best of what retrieval puts forward for where each has the query's terms, and scores them anew."""

from collections.abc import Sequence, Set
from itertools import accumulate

from tantivy import Query

from analysis.text import meaning
from search.index.snapshot import Snapshot
from search.query.plan import Plan
from search.ranking.candidates import Candidate, read
from search.ranking.nearness import nearness
from search.ranking.retrieval import retrieve
from search.ranking.soundalikes import find_sounds, hunt
from search.ranking.weights import weighed

# Chosen with benchmarks.retrieval and benchmarks.names.
READ, HUNTED = 100, 30  # stories
HEARD_PHONEMES = 60_000  # in which sound-alikes are sought, beside the stories that were hunted for them
FOR_DOUBT = 1.6


def examined(snapshot: Snapshot, plan: Plan, filters: Sequence[Query], evidence: Set[str]) -> list[Candidate]:
    """Best first."""
    filters = [*plan.required, *filters]
    vector = meaning.embed_query(plan.text) if "meaning" in evidence else None
    hunted = {*plan.by_sound, *(hunt(plan, snapshot, filters, HUNTED) if plan.short and "sounds" in evidence else ())}
    retrieved = retrieve(snapshot, plan, filters, evidence, vector, hunted)
    first = [each for each in retrieved if each.key in hunted]
    rest = [each for each in retrieved if each.key not in hunted][:READ]
    candidates = [*first, *rest]
    read(candidates, plan, snapshot)
    if "sounds" in evidence:
        before = accumulate((len(each.entry.sounds) for each in rest), initial=0)
        heard = [*first, *(each for each, spent in zip(rest, before, strict=False) if spent < HEARD_PHONEMES)]
        find_sounds(heard, plan, snapshot.length(filters), limit=100 if plan.short else 30)
    for candidate in candidates:
        if not evidence.isdisjoint(("words", "sounds")):
            candidate.features |= nearness(candidate, plan)
        candidate.score = weighed("rank", candidate.features) * allowance(candidate, plan)
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.key))


def allowance(candidate: Candidate, plan: Plan) -> float:
    """What a recognised story lacks may only have been misheard, or it would sink beneath clean text."""
    shares = plan.shares
    return 1 + FOR_DOUBT * candidate.entry.doubt * (1 - sum(shares[number] for number in candidate.spelt()))
