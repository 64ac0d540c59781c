"""Scores a phonetic match: the log odds that a query's word was said where the transcript has something like it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import exp, log, log1p
from typing import NamedTuple

import jellyfish
import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from analysis.text.forms import Term
from analysis.text.meaning import UNKNOWN_WORD, embed, rarity
from analysis.text.phonemes import as_spelt, hurried, pronounce
from analysis.text.soundalike import Echo, perfect_score
from search.index.entries import Entry
from search.index.records import WRITTEN
from search.index.snapshot import Length
from search.query.plan import Plan
from search.query.terms import QueryTerm
from search.ranking.candidates import Candidate
from search.ranking.weights import NAME_PROBE, weighed

# Chosen with benchmarks.names.
FEWEST_PHONEMES = 3  # in a pronunciation that is searched for
NEARBY_POSITIONS = 15  # within which the query's other terms support a match
FAINT = 0.33  # of a perfect alignment's score
CLOSE = 0.7  # of a perfect alignment's score
USUAL_SIZE = 250_000
USUAL_DOUBT = 0.12  # one minus the recogniser's confidence in a word
LEAST_ODDS = -4.2  # of a match that is kept
HOPELESS = -7.0  # from the phonemes and letters alone
# The rest are added to the log odds, and were chosen with the same benchmark.
BESIDE_NEIGHBOUR = 3.0  # when its neighbour in the query is its neighbour in the story too
AMONG_OTHERS = 2.0  # times the share of the query's other terms that is near it
ORDINARY_WORD = -4.0  # the lowest prior: recognisers seldom miss ordinary words
PER_LOG_FREQUENCY = -0.5  # times the logarithm of how common the word is in English
SPELT_ELSEWHERE = -2.0  # when some story has the word as it is spelt
CAPITALISED = 2.0  # to the log odds that the word is a name
OTHER_LANGUAGE = -2.0  # in any language but English
TWO_WORDS = -1.0  # for two words that were heard as one
EDITED = -2.3  # for punctuated text and captions, which people wrote
OTHER_SPELLING = 5.5  # times the share of letters in common, for the same phonemes: "color" and "colour"
PER_LOG_SIZE = -0.7  # times the logarithm of the corpus's relative size, since more terms hold more chance matches
_SENTENCE_END = re.compile(r"\w{4}[.?!] ")


class Sought(NamedTuple):
    """A pronunciation is one way to say a query term, or two neighbours that may have been heard as one word."""

    terms: tuple[int, ...]
    spelling: str
    sounds: str
    as_spelt: bool
    perfect: float  # the alignment score of hearing it right
    prior: float  # the log odds that it is misheard


def sought_in(plan: Plan, language: str) -> Iterator[Sought]:
    audible = [(number, each) for number, each in enumerate(plan.terms) if each.audible]
    for number, each in audible:
        # Alone, fifteen sounds like fifty and means nothing like it.
        if len(audible) > 1 or language != "en" or not each.said[0].form[0].isdigit():
            prior = _prior(each, language) + SPELT_ELSEWHERE * bool(each.stories)
            yield from _sayings((number,), each.said, language, prior, language == "en" and _namelike(each) > 0)
    for (first, one), (second, other) in pairwise(plan.wanted.items()) if plan.short else ():
        if 0 < other.position - one.position <= 3:
            words = plan.words[one.position : other.position + len(other.said)]
            prior = TWO_WORDS + (_prior(one, language) + _prior(other, language)) / 2
            yield from _sayings((first, second), words, language, prior, name=False)


def _sayings(terms: tuple[int, ...], words: Sequence[Term], language: str, prior: float, name: bool) -> list[Sought]:
    spelling = "".join(word.form for word in words)
    sounds = "".join(pronounce(word.spoken, language) for word in words)
    ways = [sounds, as_spelt(spelling), hurried(sounds)] if name and words[0].spoken == words[0].form else [sounds]
    return [
        Sought(terms, spelling, way, way not in (sounds, hurried(sounds)), perfect_score(way), prior)
        for way in dict.fromkeys(ways)
        if len(way) >= FEWEST_PHONEMES
    ]


def _prior(term: QueryTerm, language: str) -> float:
    if language != "en":
        return OTHER_LANGUAGE
    commonness = UNKNOWN_WORD - max(rarity(word.form) for word in term.said)
    return max(-log1p(exp(-_namelike(term))) + PER_LOG_FREQUENCY * commonness, ORDINARY_WORD)


def _namelike(term: QueryTerm) -> float:
    """Returns the log odds that the term is a name."""
    return _probed(" ".join(word.form for word in term.said)) + CAPITALISED * term.label[:1].isupper()


@lru_cache(maxsize=20_000)
def _probed(words: str) -> float:
    return float(np.append(embed([words])[0], 1) @ NAME_PROBE)


def odds_of(sought: Sought, echo: Echo, candidate: Candidate, plan: Plan, searched: Length) -> float:
    if echo.score < FAINT * sought.perfect:
        return -np.inf
    features = echo_features(sought, echo, candidate.entry)
    odds = weighed("phonetic", features)
    if odds < HOPELESS or _SENTENCE_END.search(candidate.entry.wording(echo.first, echo.last)):
        return -np.inf
    if echo.heard == sought.sounds and echo.edges == 2 and not plan.terms[sought.terms[0]].stories:
        odds += OTHER_SPELLING * features["letters"]
    beside, share = _company(sought, echo, candidate, plan)
    # A recogniser's few words are not made less likely to be misheard by a mass of text that people wrote.
    rivals = searched.terms if _is_edited(echo, candidate.entry) else searched.heard_terms
    chance = PER_LOG_SIZE * log(max(rivals, 1) / USUAL_SIZE) * (1 - max(beside, share))
    # A small archive makes a close match worth showing, but never a distant one.
    chance = min(chance, 1.5 if echo.score >= CLOSE * sought.perfect else 0)
    return (
        odds + sought.prior + BESIDE_NEIGHBOUR * beside + AMONG_OTHERS * share + chance + _doubt(echo, candidate.entry)
    )


def echo_features(sought: Sought, echo: Echo, entry: Entry) -> dict[str, float]:
    words = entry.forms[echo.first : echo.last + 1]
    typed, written = sought.spelling, "".join(words)
    if (typed + written).isascii():
        letters = Indel.normalized_similarity(typed, written)
        metaphone = Levenshtein.normalized_similarity(jellyfish.metaphone(typed) or "?", jellyfish.metaphone(written))
    else:
        letters = metaphone = Levenshtein.normalized_similarity(sought.sounds, echo.heard)
    # Odd words are where a recogniser was lost. Outside English, length has to stand for rarity.
    rarities = [rarity(word) if entry.language == "en" else min(len(word) + 4, 10) for word in words]
    return {
        "bias": 1,
        "score": echo.score,
        "perfect": sought.perfect,
        "share_of_perfect": echo.score / sought.perfect,
        "extra_phonemes": len(echo.heard) - len(sought.sounds),
        "edges": echo.edges,
        "words": len(words),
        "rarity": sum(rarities),
        "rarest": max(rarities),
        "letters": letters,
        "metaphone": metaphone,
        "as_spelt": sought.as_spelt,
    }


def _company(sought: Sought, echo: Echo, candidate: Candidate, plan: Plan) -> tuple[bool, float]:
    """Measures how far the query's other terms support a match.

    Returns whether a neighbour in the query is its neighbour here too, and the share of the others' IDF that is near.
    """
    first, last = plan.terms[sought.terms[0]], plan.terms[sought.terms[-1]]
    nearby, beside = set(), False
    for spot in candidate.spots:
        if spot.term not in sought.terms and abs(spot.first - echo.first) <= NEARBY_POSITIONS:
            nearby.add(spot.term)
            other = plan.terms[spot.term]
            before = first.position - other.position - len(other.said), echo.first - spot.last - 1
            after = other.position - last.position - len(last.said), spot.first - echo.last - 1
            beside |= any(0 <= typed <= 2 and typed == said for typed, said in (before, after))
    if not nearby:
        return False, 0.0
    others = sum(each.weight for number, each in enumerate(plan.terms) if number not in sought.terms)
    return beside, sum(plan.terms[number].weight for number in nearby) / others


def _confidence(echo: Echo, entry: Entry) -> int:
    return int(entry.places["confidence"][echo.first : echo.last + 1].min())


def _is_edited(echo: Echo, entry: Entry) -> bool:
    return entry.punctuated and _confidence(echo, entry) == WRITTEN


def _doubt(echo: Echo, entry: Entry) -> float:
    if (confidence := _confidence(echo, entry)) == WRITTEN:
        return EDITED if entry.punctuated else 0.0
    return min(max(log((WRITTEN - confidence) / WRITTEN / USUAL_DOUBT), EDITED), 1.5)
