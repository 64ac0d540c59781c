"""Scores the best of the retrieved stories again with phonetic matches and proximity, and reranks the top few."""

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
READ = 100  # retrieved stories that are loaded and scored
HUNTED = 30  # further stories, from the phonetic search for rare terms
HEARD_PHONEMES = 60_000  # of the retrieved stories, beside those further ones
FOR_DOUBT = 1.6  # times a story's estimated word error rate and the share of the query that it lacks


def examined(snapshot: Snapshot, plan: Plan, filters: Sequence[Query], evidence: Set[str]) -> list[Candidate]:
    """Retrieves candidates, finds the terms in each, and returns them scored, best first."""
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
    """Returns the factor that makes up for terms that a recognised story may lack only because they were misheard.

    Without it, such stories would sink beneath clean text.
    """
    shares = plan.shares
    return 1 + FOR_DOUBT * candidate.entry.doubt * (1 - sum(shares[number] for number in candidate.spelt()))
