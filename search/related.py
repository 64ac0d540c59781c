"""Finds stories like a given one."""

from collections import Counter
from dataclasses import replace
from math import log

import numpy as np
from numpy.typing import NDArray

from analysis.text.tokenisation import stem, stop_words
from search.index.clauses import any_of, one_of, term, within
from search.index.snapshot import Snapshot
from search.listing.duplicates import collapse_duplicates
from search.listing.snippets import result_of
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate
from search.results import SearchResult

KEY_TERMS = 20  # stems of a story, the highest by TF-IDF, that make its query
CANDIDATE_DEPTH = 100  # stories retrieved by those terms, and paragraphs retrieved by embedding
KEY_TERM_WEIGHT = 0.5  # times the share of key terms, added to the cosine
MIN_SIMILARITY = 0.55  # the cosine plus the weighted share of key terms


def stories_like(snapshot: Snapshot, key: int, limit: int) -> list[SearchResult[int]]:
    """Returns the stories most similar by rare words and by embedding.

    The story's own duplicates, adverts, teasers and chat are left out.
    """
    entry = snapshot.entries([key]).get(key)
    if entry is None or not entry.forms:
        return []
    stops = stop_words(entry.language)
    counts = Counter(stem(form, entry.language) for form in entry.forms if form not in stops)
    weights = {word: snapshot.idf(snapshot.searcher.doc_freq("stems", word)) for word in counts}
    key_terms = sorted(counts, key=lambda word: -weights[word] * (1 + log(counts[word])))[:KEY_TERMS]
    words, ideal = any_of(term("stems", word) for word in key_terms), sum(weights[word] for word in key_terms) or 1
    centroid = _centroid(snapshot, entry.rows)
    keys = {
        *snapshot.scores(words, CANDIDATE_DEPTH),
        *(key for key, _, _ in snapshot.embeddings.nearest(centroid, CANDIDATE_DEPTH)),
    }
    shared = snapshot.scores(within(words, [one_of("key", keys)]), len(keys))
    others = {other: each for other, each in snapshot.entries(keys - {key}).items() if not each.hidden and each.forms}
    scores = {}
    for other, each in others.items():
        cosine = float(_centroid(snapshot, each.rows) @ centroid)
        # To a model of English, any two texts in another language are alike.
        cosine = cosine if "en" in (entry.language, each.language) else min(cosine, MIN_SIMILARITY - 0.1)
        scores[other] = cosine + KEY_TERM_WEIGHT * shared.get(other, 0) / ideal
    alike = sorted((other for other in scores if scores[other] >= MIN_SIMILARITY), key=lambda other: -scores[other])
    groups = list(collapse_duplicates(snapshot, [key, *alike]).items())[1 : limit + 1]
    results = (result_of(Candidate(other, entry=others[other]), QueryPlan(), scores[other]) for other, _ in groups)
    return [replace(result, repeats=same) for result, (_, same) in zip(results, groups, strict=True)]


def _centroid(snapshot: Snapshot, rows: range) -> NDArray[np.float32]:
    total = snapshot.embeddings.vectors(slice(rows.start, rows.stop)).sum(axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-6)
