"""Finds the query's words where the recogniser wrote something else that sounds like them."""

from collections.abc import Sequence
from math import exp

from tantivy import Query

from analysis.text.soundalike import Echo, Soundtrack, likely_substrings
from search.candidates import Candidate, Spot, find_words
from search.entries import GRAM, Entry, sounds_of
from search.index import Snapshot, any_of, term, within
from search.mishearing import LEAST_ODDS, Sought, odds_of, sought_in
from search.plan import Plan

# Chosen with benchmarks.names.
LEAST_SCORE = 5.0  # of an alignment that is worth a closer look
SEARCH_STORIES, SEARCH_PHONEMES, SEARCH_SUBSTRINGS = 800, 600_000, 1200  # the most, when hunting for a rare word
RARE_STORIES = 30  # a word that more stories have is one that the recogniser can spell


def find_sounds(candidates: Sequence[Candidate], plan: Plan, snapshot: Snapshot, limit: int) -> None:
    """Adds sound-alike spots to candidates whose words have been found; for each term, at most `limit` in all."""
    for language in dict.fromkeys(candidate.entry.language for candidate in candidates) if plan.wanted else ():
        group = [candidate for candidate in candidates if candidate.entry.language == language]
        soundtrack = Soundtrack([candidate.entry.sounds for candidate in group])
        taken = {(text, at) for text, each in enumerate(group) for spot in each.spots for at in _positions(spot)}
        heard: list[tuple[float, Echo, Sought]] = [
            (odds, echo, sought)
            for sought in sought_in(plan, language)
            for echo in soundtrack.echoes(sought.sounds, LEAST_SCORE, limit, taken)
            if (odds := odds_of(sought, echo, group[echo.text], plan, snapshot.length)) >= LEAST_ODDS
        ]
        for odds, echo, sought in sorted(heard, key=lambda each: -each[0]):
            positions = {(echo.text, at) for at in _positions(echo)}
            if taken.isdisjoint(positions):
                taken |= positions
                strength = strength_of(odds)
                group[echo.text].spots += [Spot(echo.first, echo.last, n, strength, "sound") for n in sought.terms]


def strength_of(odds: float) -> float:
    """Always below that of a word as it is spelt."""
    return 0.75 / (1 + exp(-(odds + 2) / 2))


def _positions(place: Spot | Echo) -> range:
    return range(place.first, place.last + 1)


def hunt(plan: Plan, snapshot: Snapshot, filters: Sequence[Query], limit: int) -> list[int]:
    """The keys of the stories likeliest to hold a rare term misheard, which may share no substring with it."""
    rare = {number for number, each in enumerate(plan.terms) if each.wanted and each.stories < RARE_STORIES}
    sought = [each for language in snapshot.languages for each in sought_in(plan, language) if rare >= set(each.terms)]
    if not sought:
        return []
    substrings: dict[str, float] = {}
    for each in sought:
        substrings |= likely_substrings(each.sounds, GRAM, SEARCH_SUBSTRINGS // 8)
    likeliest = sorted(substrings, key=lambda gram: -substrings[gram])[:SEARCH_SUBSTRINGS]
    clues = [Query.boost_query(term("grams", gram), exp(substrings[gram] / 4) / 10) for gram in likeliest]
    clues += [each.query for number, each in enumerate(plan.terms) if number not in rare]
    if snapshot.size <= SEARCH_STORIES:
        clues.append(Query.all_query())
    documents, sounds, budget = [], [], SEARCH_PHONEMES
    for _, address in snapshot.top(within(any_of(clues), filters), SEARCH_STORIES):
        if budget > 0:
            documents.append(snapshot.searcher.doc(address))
            sounds.append(sounds_of(documents[-1]))
            budget -= len(sounds[-1])
    soundtrack = Soundtrack(sounds)
    echoes = [echo for each in sought for echo in soundtrack.echoes(each.sounds, LEAST_SCORE, 2 * limit)]
    entries = [Entry(documents[text]) for text in sorted({echo.text for echo in echoes})]
    candidates = [Candidate(entry.key, entry=entry) for entry in entries]
    for candidate in candidates:
        find_words(candidate, plan.terms)
    find_sounds(candidates, plan, snapshot, 3 * limit)
    best = {c.key: max((spot.strength for spot in c.spots if spot.how == "sound"), default=0) for c in candidates}
    return sorted(filter(best.get, best), key=lambda key: -best[key])[:limit]
