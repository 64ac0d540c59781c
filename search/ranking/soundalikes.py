"""Searches phonetically: finds the query's words where the recogniser wrote something that sounds like them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import exp

from tantivy import Query

from analysis.text.soundalike import Echo, Soundtrack, likely_substrings
from search.index.clauses import all_of, any_of, one_of, term, within, without
from search.index.entries import Entry, sounds_of
from search.index.schema import GRAM
from search.index.snapshot import Length, Snapshot
from search.query.plan import Plan, plan_of
from search.query.terms import turns_of
from search.query.tree import Text
from search.ranking.candidates import Candidate, Spot, find_words
from search.ranking.mishearing import LEAST_ODDS, Sought, odds_of, sought_in

# Chosen with benchmarks.retrieval, like the numbers in `_hint`.
LEAST_HINT = 3.0  # an alignment's log likelihood ratio
MOST_HINTS = 150  # for one term
# Chosen with benchmarks.names.
LEAST_SCORE = 5.0  # the log likelihood ratio from which an alignment is scored in full
SEARCH_STORIES = 800  # in the search for a rare word
SEARCH_PHONEMES = 600_000  # of those stories
SEARCH_SUBSTRINGS = 1200  # by which those stories are retrieved
MOST_SOUND_ALIKES = 10  # that are listed for the sound of their words alone
MOST_HUNTS = 8  # words of one Boolean query that are searched for phonetically
WORTH_HUNTING = -4.0  # an ordinary word is believed only where retrieval finds it anyway
RARE_STORIES = 30  # a word that so many stories have is one that the recogniser can spell


def find_sounds(candidates: Sequence[Candidate], plan: Plan, searched: Length, limit: int) -> None:
    """Adds phonetic matches, and weak ones, to candidates whose words have been found.

    Each term gets at most `limit` matches.
    """
    for language in dict.fromkeys(candidate.entry.language for candidate in candidates):
        if not (sayings := list(sought_in(plan, language))):
            continue
        group = [candidate for candidate in candidates if candidate.entry.language == language]
        soundtrack = Soundtrack([candidate.entry.sounds for candidate in group])
        taken = {(text, at) for text, each in enumerate(group) for spot in each.spots for at in _positions(spot)}
        likely: list[tuple[float, Echo, Sought]] = []
        for sought in sayings:
            echoes = soundtrack.echoes(sought.sounds, LEAST_HINT, max(limit, MOST_HINTS), taken)
            for place, echo in enumerate(each for each in echoes if _is_by_speaker(each, group[each.text], plan)):
                candidate = group[echo.text]
                if len(sought.terms) == 1:
                    candidate.hints.append(_hint(echo, sought, plan))
                if place < limit and echo.score >= LEAST_SCORE:
                    likely.append((odds_of(sought, echo, candidate, plan, searched), echo, sought))
        for odds, echo, sought in sorted(likely, key=lambda each: -each[0]):
            positions = {(echo.text, at) for at in _positions(echo)}
            if odds >= LEAST_ODDS and taken.isdisjoint(positions):
                taken |= positions
                strength = _strength_of(odds)
                group[echo.text].spots += [Spot(echo.first, echo.last, n, strength, "sound") for n in sought.terms]


def _hint(echo: Echo, sought: Sought, plan: Plan) -> Spot:
    """Returns a match whose strength is half its closeness, and half how unlikely that is beside the word's own IDF."""
    (term,) = sought.terms
    close = (echo.score / sought.perfect - 0.15) / 0.85
    unlikely = (echo.score - LEAST_HINT) / (plan.terms[term].weight + 6)
    return Spot(echo.first, echo.last, term, (min(max(close, 0), 1) + min(unlikely, 1)) / 2, "sound")


def _is_by_speaker(echo: Echo, candidate: Candidate, plan: Plan) -> bool:
    return not plan.speakers or any(echo.first in turn for turn in turns_of(candidate.entry, plan.speakers))


def _strength_of(odds: float) -> float:
    """Turns log odds into a strength, which is always below that of a word as it is spelt."""
    return 0.75 / (1 + exp(-(odds + 2) / 2))


def _positions(place: Spot | Echo) -> range:
    return range(place.first, place.last + 1)


def hunt(plan: Plan, snapshot: Snapshot, filters: Sequence[Query], limit: int) -> list[int]:
    """Returns the keys of the stories likeliest to hold a rare term misheard, which may share no n-gram with it."""
    rare = {number for number, each in plan.wanted.items() if each.stories < RARE_STORIES}
    sought = [
        each
        for language in snapshot.languages
        for each in sought_in(plan, language)
        if rare.issuperset(each.terms) and each.prior > WORTH_HUNTING
    ]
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
        find_words(candidate, plan)
    find_sounds(candidates, plan, snapshot.length(filters), 3 * limit)
    best = {c.key: max((spot.strength for spot in c.spots if spot.how == "sound"), default=0) for c in candidates}
    return sorted(filter(best.get, best), key=lambda key: -best[key])[:limit]


def with_heard_operands(
    strict: Plan, replan: Callable[[Mapping[str, Query]], Plan], snapshot: Snapshot, filters: Sequence[Query]
) -> Plan:
    """Plans the query again, so that a phonetic match may satisfy a rare word beside an AND or an OR."""
    rare = [each.label for each in strict.terms if each.audible and not each.wanted and each.stories < RARE_STORIES]
    if not (rare := rare[:MOST_HUNTS]):
        return strict
    # Each is searched for only among the stories that would match if they had it.
    scope = [*replan(dict.fromkeys(rare, Query.all_query())).required, *filters]
    heard = {}
    for label in rare:
        alone = replace(plan_of(Text(label), snapshot), speakers=strict.speakers)
        heard[label] = one_of("key", hunt(alone, snapshot, scope, MOST_SOUND_ALIKES))
    plan = replan(heard)
    plan.by_sound = snapshot.keys(without(all_of(plan.required), all_of(strict.required)))
    return plan
