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

from analysis.text.embeddings import UNKNOWN_WORD_LOG_RANK, embed, log_frequency_rank
from analysis.text.normalisation import Term
from analysis.text.phonemes import continental_pronunciation, fast_speech_variant, pronounce
from analysis.text.phonetic_match import PhoneticMatch, perfect_score
from search.index.entries import Entry
from search.index.records import WRITTEN_CONFIDENCE
from search.index.snapshot import CorpusSize
from search.query.matching import QueryTerm
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate
from search.ranking.weights import NAME_PROBE, linear_score

# Chosen with benchmarks.names.
MIN_PHONEMES = 3  # in a pronunciation that is searched for
CONTEXT_POSITIONS = 15  # within which the query's other terms support a match
MIN_ALIGNMENT_SHARE = 0.33  # of a perfect alignment's score
CLOSE_ALIGNMENT_SHARE = 0.7  # of a perfect alignment's score
TYPICAL_CORPUS_TERMS = 250_000
TYPICAL_ERROR_PROBABILITY = 0.12  # one minus the recogniser's confidence in a word
MIN_LOG_ODDS = -4.2  # of a match that is kept
MIN_SIMILARITY_LOG_ODDS = -7.0  # from the phonemes and letters alone
# The rest are added to the log odds, and were chosen with the same benchmark.
ADJACENT_TERM_BONUS = 3.0  # when its neighbour in the query is its neighbour in the story too
NEARBY_TERMS_BONUS = 2.0  # times the share of the query's other terms that is near it
ORDINARY_WORD_PRIOR = -4.0  # the lowest prior: recognisers seldom miss ordinary words
PER_LOG_FREQUENCY = -0.5  # times the logarithm of how common the word is in English
IN_VOCABULARY_PENALTY = -2.0  # when some story has the word as it is spelt
CAPITAL_BONUS = 2.0  # to the log odds that the word is a name
FOREIGN_PRIOR = -2.0  # in any language but English
TWO_WORD_PENALTY = -1.0  # for two words that were heard as one
WRITTEN_TEXT_PENALTY = -2.3  # for punctuated text and captions, which people wrote
HOMOPHONE_BONUS = 5.5  # times the share of letters in common, for the same phonemes: "color" and "colour"
PER_LOG_SIZE = -0.7  # times the logarithm of the corpus's relative size, since more terms hold more chance matches
_SENTENCE_END = re.compile(r"\w{4}[.?!] ")


class Pronunciation(NamedTuple):
    """A pronunciation is one way to say a query term, or two neighbours that may have been heard as one word."""

    terms: tuple[int, ...]
    spelling: str
    phonemes: str
    as_spelt: bool
    best_score: float  # the alignment score of hearing it right
    prior: float  # the log odds that it is misheard


def query_pronunciations(plan: QueryPlan, language: str) -> Iterator[Pronunciation]:
    phonetic = [(number, each) for number, each in enumerate(plan.terms) if each.phonetic]
    for number, each in phonetic:
        # Alone, fifteen sounds like fifty and means nothing like it.
        if len(phonetic) > 1 or language != "en" or not each.words[0].form[0].isdigit():
            prior = _prior(each, language) + IN_VOCABULARY_PENALTY * bool(each.doc_freq)
            is_name = language == "en" and _name_log_odds(each) > 0
            yield from _pronunciations((number,), each.words, language, prior, is_name)
    for (first, one), (second, other) in pairwise(plan.optional.items()) if plan.is_short else ():
        if 0 < other.position - one.position <= 3:
            words = plan.words[one.position : other.position + len(other.words)]
            prior = TWO_WORD_PENALTY + (_prior(one, language) + _prior(other, language)) / 2
            yield from _pronunciations((first, second), words, language, prior, name=False)


def _pronunciations(
    terms: tuple[int, ...], words: Sequence[Term], language: str, prior: float, name: bool
) -> list[Pronunciation]:
    spelling = "".join(word.form for word in words)
    phonemes = "".join(pronounce(word.spoken, language) for word in words)
    variants = (
        [phonemes, continental_pronunciation(spelling), fast_speech_variant(phonemes)]
        if name and words[0].spoken == words[0].form
        else [phonemes]
    )
    return [
        Pronunciation(
            terms,
            spelling,
            variant,
            variant not in (phonemes, fast_speech_variant(phonemes)),
            perfect_score(variant),
            prior,
        )
        for variant in dict.fromkeys(variants)
        if len(variant) >= MIN_PHONEMES
    ]


def _prior(term: QueryTerm, language: str) -> float:
    if language != "en":
        return FOREIGN_PRIOR
    commonness = UNKNOWN_WORD_LOG_RANK - max(log_frequency_rank(word.form) for word in term.words)
    return max(-log1p(exp(-_name_log_odds(term))) + PER_LOG_FREQUENCY * commonness, ORDINARY_WORD_PRIOR)


def _name_log_odds(term: QueryTerm) -> float:
    """Returns the log odds that the term is a name."""
    return _name_probe(" ".join(word.form for word in term.words)) + CAPITAL_BONUS * term.label[:1].isupper()


@lru_cache(maxsize=20_000)
def _name_probe(words: str) -> float:
    return float(np.append(embed([words])[0], 1) @ NAME_PROBE)


def match_log_odds(
    pronunciation: Pronunciation, alignment: PhoneticMatch, candidate: Candidate, plan: QueryPlan, corpus: CorpusSize
) -> float:
    if alignment.score < MIN_ALIGNMENT_SHARE * pronunciation.best_score:
        return -np.inf
    features = phonetic_features(pronunciation, alignment, candidate.entry)
    odds = linear_score("phonetic", features)
    if odds < MIN_SIMILARITY_LOG_ODDS or _SENTENCE_END.search(candidate.entry.wording(alignment.first, alignment.last)):
        return -np.inf
    homophone = alignment.heard == pronunciation.phonemes and alignment.edges == 2
    if homophone and not plan.terms[pronunciation.terms[0]].doc_freq:
        odds += HOMOPHONE_BONUS * features["letters"]
    adjacent, share = _context_support(pronunciation, alignment, candidate, plan)
    # A recogniser's few words are not made less likely to be misheard by a mass of text that people wrote.
    corpus_terms = corpus.terms if _is_written_text(alignment, candidate.entry) else corpus.heard_terms
    chance = PER_LOG_SIZE * log(max(corpus_terms, 1) / TYPICAL_CORPUS_TERMS) * (1 - max(adjacent, share))
    # A small archive makes a close match worth showing, but never a distant one.
    chance = min(chance, 1.5 if alignment.score >= CLOSE_ALIGNMENT_SHARE * pronunciation.best_score else 0)
    return (
        odds
        + pronunciation.prior
        + ADJACENT_TERM_BONUS * adjacent
        + NEARBY_TERMS_BONUS * share
        + chance
        + _confidence_log_odds(alignment, candidate.entry)
    )


def phonetic_features(pronunciation: Pronunciation, alignment: PhoneticMatch, entry: Entry) -> dict[str, float]:
    words = entry.forms[alignment.first : alignment.last + 1]
    typed, written = pronunciation.spelling, "".join(words)
    if (typed + written).isascii():
        letters = Indel.normalized_similarity(typed, written)
        metaphone = Levenshtein.normalized_similarity(jellyfish.metaphone(typed) or "?", jellyfish.metaphone(written))
    else:
        letters = metaphone = Levenshtein.normalized_similarity(pronunciation.phonemes, alignment.heard)
    # Odd words are where a recogniser was lost. Outside English, length has to stand for rarity.
    rarities = [log_frequency_rank(word) if entry.language == "en" else min(len(word) + 4, 10) for word in words]
    return {
        "bias": 1,
        "score": alignment.score,
        "perfect": pronunciation.best_score,
        "share_of_perfect": alignment.score / pronunciation.best_score,
        "extra_phonemes": len(alignment.heard) - len(pronunciation.phonemes),
        "edges": alignment.edges,
        "words": len(words),
        "rarity": sum(rarities),
        "rarest": max(rarities),
        "letters": letters,
        "metaphone": metaphone,
        "as_spelt": pronunciation.as_spelt,
    }


def _context_support(
    pronunciation: Pronunciation, alignment: PhoneticMatch, candidate: Candidate, plan: QueryPlan
) -> tuple[bool, float]:
    """Measures how far the query's other terms support a match.

    Returns whether a neighbour in the query is its neighbour here too, and the share of the others' IDF that is near.
    """
    first, last = plan.terms[pronunciation.terms[0]], plan.terms[pronunciation.terms[-1]]
    nearby, adjacent = set(), False
    for match in candidate.matches:
        if match.term not in pronunciation.terms and abs(match.first - alignment.first) <= CONTEXT_POSITIONS:
            nearby.add(match.term)
            other = plan.terms[match.term]
            before = first.position - other.position - len(other.words), alignment.first - match.last - 1
            after = other.position - last.position - len(last.words), match.first - alignment.last - 1
            adjacent |= any(0 <= typed <= 2 and typed == said for typed, said in (before, after))
    if not nearby:
        return False, 0.0
    others = sum(each.idf for number, each in enumerate(plan.terms) if number not in pronunciation.terms)
    return adjacent, sum(plan.terms[number].idf for number in nearby) / others


def _confidence(alignment: PhoneticMatch, entry: Entry) -> int:
    return int(entry.tokens["confidence"][alignment.first : alignment.last + 1].min())


def _is_written_text(alignment: PhoneticMatch, entry: Entry) -> bool:
    return entry.punctuated and _confidence(alignment, entry) == WRITTEN_CONFIDENCE


def _confidence_log_odds(alignment: PhoneticMatch, entry: Entry) -> float:
    if (confidence := _confidence(alignment, entry)) == WRITTEN_CONFIDENCE:
        return WRITTEN_TEXT_PENALTY if entry.punctuated else 0.0
    return min(
        max(
            log((WRITTEN_CONFIDENCE - confidence) / WRITTEN_CONFIDENCE / TYPICAL_ERROR_PROBABILITY),
            WRITTEN_TEXT_PENALTY,
        ),
        1.5,
    )
