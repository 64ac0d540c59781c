"""The way of a query from its plan to the stories that deserve to be shown, in order."""

from collections.abc import Sequence, Set
from itertools import pairwise

from tantivy import Query

from analysis.text import meaning
from search.admission import admitted
from search.candidates import ALTERNATIVE, Candidate, Spot, find_words
from search.filters import NOT_HIDDEN
from search.index import Snapshot
from search.plan import Plan
from search.results import EVIDENCE
from search.retrieval import retrieve
from search.soundalikes import find_sounds, hunt
from search.weights import weighed

# Chosen with benchmarks.retrieval, unless another is named.
READ, HUNTED, RERANKED = 100, 30, 10  # stories
VERIFIED_PHONEMES = 60_000
SENTENCE, PARAGRAPH, RERANKED_TERMS = 16, 70, 80  # positions
MOST_SPOTS = 400  # of one story, weighed for nearness
FOR_DOUBT = 1.6


def rank(
    snapshot: Snapshot, plan: Plan, filters: Sequence[Query], evidence: Set[str] = EVIDENCE, hiding: bool = False
) -> list[Candidate]:
    """With `hiding`, adverts and teasers are still ranked, to be counted, unless they would crowd out the rest."""
    candidates = examined(snapshot, plan, filters, evidence)
    if hiding and sum(each.entry.hidden for each in candidates) > READ / 2:
        candidates = examined(snapshot, plan, [*filters, NOT_HIDDEN], evidence)
    if "rerank" in evidence:
        rerank(candidates, plan)
    return admitted(candidates, plan) if evidence == EVIDENCE else [each for each in candidates if each.score > 0]


def examined(snapshot: Snapshot, plan: Plan, filters: Sequence[Query], evidence: Set[str]) -> list[Candidate]:
    """The best of what retrieval puts forward, each read for where it has the query's terms, and scored anew."""
    filters = [*plan.required, *filters]
    vector = meaning.embed([plan.text])[0] if "meaning" in evidence else None
    hunted = hunt(plan, snapshot, filters, HUNTED) if plan.short and "sounds" in evidence else []
    retrieved = retrieve(snapshot, plan, filters, evidence, vector, hunted)
    candidates = sorted(retrieved, key=lambda candidate: candidate.key not in hunted)[: READ + len(hunted)]
    read(candidates, plan, snapshot, sounds="sounds" in evidence, phonemes=VERIFIED_PHONEMES, first=len(hunted))
    for candidate in candidates:
        if not evidence.isdisjoint(("words", "sounds")):
            candidate.features |= nearness(candidate, plan)
        # What a recognised story lacks may only have been misheard, or it would sink beneath clean text.
        spelt = candidate.spelt()
        lacking = sum(each.weight for number, each in enumerate(plan.terms) if number not in spelt)
        excused = FOR_DOUBT * candidate.entry.doubt * lacking / sum(each.weight for each in plan.terms)
        candidate.score = weighed("rank", candidate.features) * (1 + excused)
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.key))


def read(
    candidates: Sequence[Candidate], plan: Plan, snapshot: Snapshot, sounds: bool, phonemes: int, first: int
) -> None:
    """Finds the terms in each. Sound-alikes are sought in the first so many, and then in so many more phonemes."""
    entries = snapshot.entries([candidate.key for candidate in candidates])
    listened = []
    for place, candidate in enumerate(candidates):
        candidate.entry = entries[candidate.key]
        find_words(candidate, plan.terms)
        if sounds and (place < first or phonemes > 0):
            listened.append(candidate)
            phonemes -= len(candidate.entry.sounds) * (place >= first)
    find_sounds(listened, plan, snapshot, limit=100 if plan.short else 30)


def nearness(candidate: Candidate, plan: Plan) -> dict[str, float]:
    """How much of the query's weight the story has: anywhere, close together, side by side, and in its title."""
    total = sum(each.weight for each in plan.terms)
    shares = [each.weight / total for each in plan.terms]
    elsewhere: dict[int, float] = {}
    for number, aside in candidate.asides:
        elsewhere[number] = max(elsewhere.get(number, 0), ALTERNATIVE if aside.kind == "alternative" else 1.0)
    spots = sorted(sorted(candidate.spots, key=lambda spot: -shares[spot.term] * spot.strength)[:MOST_SPOTS])

    def covered(among: Sequence[Spot]) -> float:
        strengths = elsewhere.copy()
        for spot in among:
            if spot.strength > strengths.get(spot.term, 0):
                strengths[spot.term] = spot.strength
        return sum(shares[number] * strength for number, strength in strengths.items())

    def best_stretch(length: int) -> tuple[float, Spot | None]:
        best, end = (covered([]), next(iter(spots), None)), 0
        for start, spot in enumerate(spots):
            if end < len(spots) and (start == end or spots[end].first < spot.first + length):
                while end < len(spots) and spots[end].first < spot.first + length:
                    end += 1
                if (share := covered(spots[start:end])) > best[0] + 1e-9:
                    best = share, spot
        return best

    sentence, candidate.focus = best_stretch(SENTENCE)
    neighbours = {
        one.term: min(one.strength, other.strength)
        for one, other in pairwise(spots)
        if other.term == one.term + 1 and other.first - one.last <= 2
    }
    titled = {number for number, aside in candidate.asides if aside.kind == "title"}
    return {
        "coverage": covered(spots),
        "sentence": sentence,
        "paragraph": best_stretch(PARAGRAPH)[0],
        "pairs": sum((shares[number] + shares[number + 1]) / 2 * each for number, each in neighbours.items()),
        "title": sum(shares[number] for number in titled),
    }


def rerank(candidates: list[Candidate], plan: Plan) -> None:
    """Reorders the first few by a model that reads the query beside each one's best passage. It knows only English."""
    top = [each for each in candidates[:RERANKED] if each.entry.language == "en" and len(each.entry.places)]
    if not top or (len(plan.terms) == 1 and all(each.found() for each in top)):
        return
    odds = meaning.relevance(plan.text, [best_passage(each) for each in top])
    # A story that it cannot read takes its neighbours' average, and none falls below those that were not reranked.
    lowest, average = min(odds), sum(odds) / len(odds)
    for candidate, relevance in zip(top, odds, strict=True):
        candidate.relevance = relevance
    for candidate in candidates[:RERANKED]:
        relevance = average if candidate.relevance is None else candidate.relevance
        candidate.bonus = weighed("rerank", {"relevance": relevance - lowest})
    candidates.sort(key=lambda candidate: -candidate.score - candidate.bonus)


def best_passage(candidate: Candidate) -> str:
    entry = candidate.entry
    first = candidate.focus.first - RERANKED_TERMS // 3 if candidate.focus else entry.breaks[candidate.closest]
    first = max(min(first, len(entry.places) - RERANKED_TERMS), 0)
    headings = dict.fromkeys(aside.text[:200] for _, aside in candidate.asides if aside.kind != "alternative")
    return ". ".join([*list(headings)[:2], entry.wording(first, min(first + RERANKED_TERMS, len(entry.places)) - 1)])
