"""Finds the query's words where the recogniser wrote something else that sounds like them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import exp, log
from typing import NamedTuple

import jellyfish
from rapidfuzz.distance import Indel, Levenshtein
from tantivy import Query

from analysis.text.forms import Term
from analysis.text.meaning import UNKNOWN_WORD, rarity
from analysis.text.phonemes import as_spelt, pronounce
from analysis.text.soundalike import Echo, Soundtrack, likely_substrings, perfect_score
from search.candidates import Candidate, Spot, find_words
from search.entries import GRAM, Entry, sounds_of
from search.index import Snapshot, any_of, term, within
from search.plan import Plan
from search.weights import weighed

# All chosen with benchmarks.names. Those from LEAST_ODDS on are log odds that the word was said there.
FEWEST_PHONEMES = 3
LEAST_SCORE = 5.0  # of an alignment that is worth a closer look
SEARCH_STORIES, SEARCH_PHONEMES, SEARCH_SUBSTRINGS = 500, 400_000, 400  # the most, when hunting for a rare word
RARE_STORIES = 30  # a word that more stories have is one that the recogniser can spell
LEAST_ODDS, HOPELESS = -4.0, -6.0  # with the query's other words counted, and before
BESIDE_NEIGHBOUR, AMONG_OTHERS = 3.0, 2.0
KNOWN_WORD, KNOWN_NAME, SPELT_ELSEWHERE = -3.0, -1.0, -1.0  # recognisers seldom miss such words
PER_LOG_SIZE, USUAL_SIZE = -0.7, 300_000  # more terms hold more likenesses by chance
NEARBY = 15  # positions


class Sought(NamedTuple):
    """One way to say one of the query's terms, or two neighbours that may have been heard as one word."""

    terms: tuple[int, ...]
    spelling: str
    sounds: str
    as_spelt: bool
    prior: float


def sought_in(plan: Plan, language: str) -> Iterator[Sought]:
    wanted = [(number, each) for number, each in enumerate(plan.terms) if each.wanted]
    for number, each in wanted:
        if any(part.form[0].isdigit() for part in each.said) and len(wanted) == 1 and language == "en":
            continue  # alone, fifteen sounds like fifty and means nothing like it
        known = language != "en" or all(rarity(part.form) < UNKNOWN_WORD for part in each.said)
        name = language == "en" and each.label.istitle()
        prior = SPELT_ELSEWHERE * bool(each.stories) + known * (KNOWN_NAME if name else KNOWN_WORD)
        yield from _sayings((number,), each.said, language, prior, foreign=language == "en" and (name or not known))
    for (first, one), (second, other) in pairwise(wanted) if plan.short else ():
        if 0 < other.position - one.position <= 3:
            words = plan.words[one.position : other.position + len(other.said)]
            yield from _sayings((first, second), words, language, KNOWN_NAME, foreign=False)


def _sayings(terms: tuple[int, ...], words: Sequence[Term], language: str, prior: float, foreign: bool) -> list[Sought]:
    spelling = "".join(word.form for word in words)
    sounds = "".join(pronounce(word.spoken, language) for word in words)
    ways = dict.fromkeys([sounds, as_spelt(spelling) if foreign and words[0].spoken == words[0].form else sounds])
    return [Sought(terms, spelling, way, way != sounds, prior) for way in ways if len(way) >= FEWEST_PHONEMES]


def echo_features(sought: Sought, echo: Echo, entry: Entry) -> dict[str, float]:
    words = entry.forms[echo.first : echo.last + 1]
    written = "".join(words)
    if written.isascii() and sought.spelling.isascii() and written.isalpha() and sought.spelling.isalpha():
        letters = Indel.normalized_similarity(sought.spelling, written)
        metaphone = Levenshtein.normalized_similarity(
            jellyfish.metaphone(sought.spelling), jellyfish.metaphone(written)
        )
    else:
        letters = metaphone = Levenshtein.normalized_similarity(sought.sounds, echo.heard)
    return {
        "bias": 1,
        "score": echo.score,
        "perfect": perfect_score(sought.sounds),
        "edges": echo.edges,
        "words": len(words),
        # Odd words are where a recogniser was lost. Outside English, length has to stand for rarity.
        "rarity": sum(rarity(word) if entry.language == "en" else min(len(word) + 2, 10) for word in words),
        "letters": letters,
        "metaphone": metaphone,
        "as_spelt": sought.as_spelt,
    }


def find_sounds(candidates: Sequence[Candidate], plan: Plan, snapshot: Snapshot, limit: int = 60) -> None:
    """Adds sound-alike spots to candidates whose words have been found; for each term, at most `limit` in all."""
    chance = _by_chance(snapshot)
    for language in dict.fromkeys(candidate.entry.language for candidate in candidates):
        group = [candidate for candidate in candidates if candidate.entry.language == language]
        soundtrack = Soundtrack([candidate.entry.sounds for candidate in group])
        spelt = {(text, at) for text, each in enumerate(group) for spot in each.spots for at in _positions(spot)}
        heard: list[tuple[float, Echo, Sought]] = []
        for sought in sought_in(plan, language):
            for echo in soundtrack.echoes(sought.sounds, LEAST_SCORE, limit, spelt):
                candidate = group[echo.text]
                if (odds := weighed("echo", echo_features(sought, echo, candidate.entry))) >= HOPELESS:
                    odds += sought.prior + _context(candidate, echo, sought, plan, chance)
                    heard += [(odds, echo, sought)] if odds >= LEAST_ODDS else []
        for odds, echo, sought in sorted(heard, key=lambda each: -each[0]):
            positions = {(echo.text, at) for at in _positions(echo)}
            if spelt.isdisjoint(positions):
                spelt |= positions
                strength = _strength(odds)
                group[echo.text].spots += [Spot(echo.first, echo.last, n, strength, "sound") for n in sought.terms]


def _strength(odds: float) -> float:
    return 0.75 / (1 + exp(-(odds + 2) / 2))


def _by_chance(snapshot: Snapshot) -> float:
    return PER_LOG_SIZE * log(max(snapshot.length / USUAL_SIZE, 1))


def _positions(place: Spot | Echo) -> range:
    return range(place.first, place.last + 1)


def _context(candidate: Candidate, echo: Echo, sought: Sought, plan: Plan, chance: float) -> float:
    """What the query's other words, and the recogniser's own doubt, add to the odds."""
    first, last = plan.terms[sought.terms[0]], plan.terms[sought.terms[-1]]
    nearby, beside = set(), False
    for spot in candidate.spots:
        if spot.term not in sought.terms and abs(spot.first - echo.first) <= NEARBY:
            nearby.add(spot.term)
            other = plan.terms[spot.term]
            before = first.position - other.position - len(other.said), echo.first - spot.last - 1
            after = other.position - last.position - len(last.said), spot.first - echo.last - 1
            beside |= any(0 <= typed <= 2 and typed == said for typed, said in (before, after))
    others = sum(each.weight for number, each in enumerate(plan.terms) if number not in sought.terms)
    share = sum(plan.terms[number].weight for number in nearby) / others if nearby else 0.0
    doubt = 1 - int(candidate.entry.places["confidence"][echo.first : echo.last + 1].min()) / 255
    return BESIDE_NEIGHBOUR * beside + AMONG_OTHERS * share + chance * (1 - max(share, beside)) + 2 * doubt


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
