"""Makes a story's profile. It depends on no other story, so events do not depend on what the archive held before."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from math import log1p

import numpy as np
from numpy.typing import NDArray

from analysis.events.profiles import Profile, packed
from analysis.summaries.scoring.topic_signature import surprisal
from analysis.text.normalisation import terms_of
from analysis.text.sentences import words_of
from analysis.text.tokenisation import stem, stop_words
from analysis.timeline import UNSPACED

# benchmarks/events.py chose these.
PARAGRAPH_WEIGHTS = (2.0, 1.0, 1.0)  # in a story's meaning
LEAD_WORDS = 60  # after which a word counts half in the lead
COMMON_SURPRISAL = 4.0  # a term that is no rarer says nothing
NAME_SURPRISAL = 11.0  # a rarer word is taken for a name, if it only ever opens a sentence
KEPT = {"words": 60, "lead": 30, "pairs": 50, "numbers": 15, "names": 10}  # terms
MAX_WORDS = 1200  # that are read
_DAYS = frozenset(stem(f"{day}day") for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"))
_OPENS = re.compile(r"[.!?:][\"”’']*$")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def profile_of(title: str, paragraphs: Sequence[str], vectors: Sequence[NDArray[np.float32]], language: str) -> Profile:
    """`vectors` are the embeddings of the first paragraphs."""
    words = [word.text for word in words_of(" ".join([f"{title}." * bool(title), *paragraphs]))[:MAX_WORDS]]
    terms, rarity = _terms(words, language), rarity_in(language)
    counts, early = Counter(term for term, _ in terms), defaultdict[str, float](float)
    for term, place in terms:
        early[term] += 1 / (1 + (place / LEAD_WORDS) ** 2)
    pairs = Counter((one, other) for (one, at), (other, then) in pairwise(terms) if then - at <= 1)
    lead = {term: log1p(count) * rarity(term) for term, count in early.items()}
    bags = {
        "words": {term: log1p(count) * rarity(term) for term, count in counts.items()},
        "lead": lead,
        "pairs": {" ".join(pair): log1p(count) * sum(map(rarity, pair)) for pair, count in pairs.items()},
        "numbers": {term: 4 * log1p(count) * min(len(term), 3) for term, count in counts.items() if term[0].isdigit()},
        "names": {term: lead[term] for term in _names(words, terms, language)},
    }
    weighted = [weight * vector for weight, vector in zip(PARAGRAPH_WEIGHTS, vectors, strict=False)]
    meaning = packed(np.sum(weighted, axis=0)) if weighted and language == "en" else ""
    return Profile(language, {name: _weightiest(bag, KEPT[name]) for name, bag in bags.items()}, meaning)


def rarity_in(language: str) -> Callable[[str], float]:
    """Only English has a table of frequencies. Elsewhere a longer word is taken to be rarer."""
    if language == "en":
        return lambda term: max(surprisal(term) - COMMON_SURPRISAL, 0.2)
    return lambda term: 3.0 if _UNSPACED.match(term) else min(max(len(term) - 2, 0.2), 6.0)


def _terms(words: Sequence[str], language: str) -> list[tuple[str, int]]:
    """Returns the stems of the content words with their places. In a script without spaces they are bigrams."""
    stopped = stop_words(language)
    terms = [(stem(each.form, language), each.first) for each in terms_of(words, language) if each.form not in stopped]
    return [
        (term + following, place) if _UNSPACED.match(term) else (term, place)
        for (term, place), (following, then) in pairwise([*terms, ("", -1)])
        if not _UNSPACED.match(term) or (then == place + 1 and _UNSPACED.match(following))
    ]


def _names(words: Sequence[str], terms: Sequence[tuple[str, int]], language: str) -> list[str]:
    """Returns the terms that mostly have a capital. Tagged names come too late for a story that is just searchable."""
    votes = defaultdict[str, float](float)
    for term, place in terms:
        is_capitalised = words[place].lstrip("\"“‘'(")[:1].isupper()
        if place and not _OPENS.search(words[place - 1]):
            votes[term] += 1 if is_capitalised else -1
        elif is_capitalised and language == "en" and surprisal(term) > NAME_SURPRISAL:
            votes[term] += 0.01
    return [term for term, vote in votes.items() if vote > 0 and term not in _DAYS]


def _weightiest(bag: Mapping[str, float], most: int) -> dict[str, int]:
    ranked = sorted(bag.items(), key=lambda item: -item[1])[:most]
    return {term: round(10 * weight) for term, weight in ranked if weight >= 0.05}
