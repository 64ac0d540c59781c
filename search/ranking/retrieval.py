"""Retrieves candidates by words (BM25), by phoneme n-grams and by embeddings, and fuses the three scores."""

from collections.abc import Iterable, Sequence, Set
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from tantivy import Query

from analysis.text.phonemes import pronounce
from analysis.text.terms import stop_words
from search.index.clauses import all_of, any_of, one_of, term, within
from search.index.schema import GRAM
from search.index.snapshot import Snapshot
from search.query.plan import Plan
from search.ranking.candidates import ALTERNATIVE, Candidate
from search.ranking.weights import weighed

# Chosen with benchmarks.retrieval and benchmarks.search_scale.
DEPTH = 100  # stories that each retriever puts forward
POSTINGS = 400_000  # read by one retriever; a query's commonest terms only score what the others found
UNRELATED = 0.15  # of texts that have nothing to do with each other
FEW = 1000  # when filters leave no more, the embeddings of each are compared


def retrieve(
    snapshot: Snapshot,
    plan: Plan,
    filters: Sequence[Query],
    evidence: Set[str],
    vector: NDArray[np.float32] | None,
    also: Iterable[int] = (),
) -> list[Candidate]:
    """Returns the candidates, best first. `also` has the keys of stories to score even if no retriever finds them."""
    clues = {"words": _words(plan, snapshot), "sounds": _sounds(plan, snapshot)}
    clues = {name: found for name, found in clues.items() if name in evidence and found}
    keys = set(also)
    for found in clues.values():
        rarest = sorted(found, key=lambda clue: clue[1])
        read = accumulate(stories for _, stories, _ in rarest)
        leading = [query for (query, stories, _), total in zip(rarest, read, strict=True) if total - stories < POSTINGS]
        keys.update(snapshot.scores(within(any_of(leading), filters), DEPTH))
    if vector is not None and plan.wanted:
        keys.update(_nearest(snapshot, vector, filters))

    chosen = one_of("key", keys)
    addresses = snapshot.addresses(all_of([chosen, *filters]), len(keys))
    candidates = [Candidate(key) for key in snapshot.numbers("key", addresses)]
    for name, found in clues.items():
        scores = snapshot.scores(within(any_of(query for query, _, _ in found), [chosen]), len(keys))
        ideal = sum(weight for _, _, weight in found)
        for candidate in candidates:
            candidate.features[name] = scores.get(candidate.key, 0.0) / ideal
    if vector is not None and candidates:
        first_rows, counts = (np.array(snapshot.numbers(name, addresses)) for name in ("first_row", "rows"))
        _compare_meanings(candidates, snapshot, first_rows, counts, vector)
    for candidate in candidates:
        candidate.score = weighed("fusion", candidate.features)
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.key))


Clue = tuple[Query, int, float]
"""A weighted query is a query, its document frequency, and about what it scores in a story that it matches."""


def _words(plan: Plan, snapshot: Snapshot) -> list[Clue]:
    clues = [(each.query, each.stories, each.weight) for each in plan.terms]
    for each in plan.wanted.values():
        word = each.spellings[0].words[0]
        if stories := snapshot.searcher.doc_freq("alternative", word):
            # Few stories have any one alternative, which must not make it look like a rare word.
            boost = ALTERNATIVE * min(each.weight / snapshot.weight(stories), 1)
            clues.append((Query.boost_query(term("alternative", word), boost), stories, 0.0))
    return clues


def _sounds(plan: Plan, snapshot: Snapshot) -> list[Clue]:
    counts = {gram: snapshot.searcher.doc_freq("grams", gram) for gram in substrings(plan, snapshot.languages)}
    return [(term("grams", gram), stories, snapshot.weight(stories)) for gram, stories in counts.items()]


def substrings(plan: Plan, languages: Sequence[str]) -> list[str]:
    """Returns the query's phoneme n-grams. They cross word boundaries, and each has part of a content word."""
    grams: dict[str, None] = {}
    for language in languages if plan.wanted else ():
        small, words = stop_words(language), [pronounce(word.spoken, language) for word in plan.words]
        sounds = "".join(words)
        content = [word.form not in small for word, said in zip(plan.words, words, strict=True) for _ in said]
        starts = [at for at in range(len(sounds) - GRAM + 1) if sum(content[at : at + GRAM]) >= 2]
        grams |= dict.fromkeys(sounds[at : at + GRAM] for at in starts)
    return list(grams)


def _nearest(snapshot: Snapshot, vector: NDArray[np.float32], filters: Sequence[Query]) -> list[int]:
    if filters and len(few := snapshot.keys(all_of(filters), FEW + 1)) <= FEW:
        return few
    rows = snapshot.meanings.nearest(vector, FEW if filters else 2 * DEPTH)
    return list(dict.fromkeys(key for key, _, _ in rows))[: FEW if filters else DEPTH]


def _compare_meanings(
    candidates: list[Candidate],
    snapshot: Snapshot,
    first_rows: NDArray[np.int64],
    counts: NDArray[np.int64],
    vector: NDArray[np.float32],
) -> None:
    starts = np.cumsum(counts) - counts
    rows = np.repeat(first_rows - starts, counts) + np.arange(counts.sum())
    cosines = (snapshot.meanings.vectors(rows) @ vector).tolist()
    for candidate, start, count in zip(candidates, starts.tolist(), counts.tolist(), strict=True):
        candidate.cosines = own = cosines[start : start + count] or [0.0]
        candidate.features["meaning"] = max(max(own) - UNRELATED, 0.0)
        candidate.features["story_meaning"] = max(sum(own) / len(own) - UNRELATED, 0.0)
