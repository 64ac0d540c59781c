"""Scores the best of the retrieved stories again with phonetic matches and proximity, and reranks the top few."""

from collections.abc import Sequence, Set
from itertools import accumulate

from tantivy import Query

from analysis.text import meaning
from search.index.snapshot import Snapshot
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate, load_candidates
from search.ranking.phonetic_search import find_phonetic_matches, phonetic_candidates
from search.ranking.proximity import proximity_features
from search.ranking.retrieval import retrieve
from search.ranking.weights import linear_score

# Chosen with benchmarks.retrieval and benchmarks.names.
SCORING_DEPTH = 100  # retrieved stories that are loaded and scored
PHONETIC_DEPTH = 30  # further stories, from the phonetic search for rare terms
MAX_ALIGNED_PHONEMES = 60_000  # of the retrieved stories, beside those further ones
WER_COMPENSATION = 1.6  # times a story's estimated word error rate and the share of the query that it lacks


def score_candidates(
    snapshot: Snapshot, plan: QueryPlan, filters: Sequence[Query], retrievers: Set[str]
) -> list[Candidate]:
    """Retrieves candidates, finds the terms in each, and returns them scored, best first."""
    filters = [*plan.required, *filters]
    vector = meaning.embed_query(plan.text) if "meaning" in retrievers else None
    phonetic_keys = {
        *plan.phonetic_only,
        *(
            phonetic_candidates(plan, snapshot, filters, PHONETIC_DEPTH)
            if plan.is_short and "sounds" in retrievers
            else ()
        ),
    }
    retrieved = retrieve(snapshot, plan, filters, retrievers, vector, phonetic_keys)
    first = [each for each in retrieved if each.key in phonetic_keys]
    rest = [each for each in retrieved if each.key not in phonetic_keys][:SCORING_DEPTH]
    candidates = [*first, *rest]
    load_candidates(candidates, plan, snapshot)
    if "sounds" in retrievers:
        before = accumulate((len(each.entry.sounds) for each in rest), initial=0)
        heard = [*first, *(each for each, spent in zip(rest, before, strict=False) if spent < MAX_ALIGNED_PHONEMES)]
        find_phonetic_matches(heard, plan, snapshot.corpus_size(filters), limit=100 if plan.is_short else 30)
    for candidate in candidates:
        if not retrievers.isdisjoint(("words", "sounds")):
            candidate.features |= proximity_features(candidate, plan)
        candidate.score = linear_score("rank", candidate.features) * wer_boost(candidate, plan)
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.key))


def wer_boost(candidate: Candidate, plan: QueryPlan) -> float:
    """Returns the factor that makes up for terms that a recognised story may lack only because they were misheard.

    Without it, such stories would sink beneath clean text.
    """
    shares = plan.idf_shares
    return 1 + WER_COMPENSATION * candidate.entry.estimated_wer * (
        1 - sum(shares[number] for number in candidate.spelt_terms())
    )
