"""Finds the other ways in which the archive spells a name, as captioners and recognisers get it wrong.

A close spelling is as often somebody else's name, so a model weighs how alike the two are and what is said around them.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from math import log
from string import ascii_lowercase

import jellyfish
import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein, Indel, Levenshtein

from analysis.text.embeddings import log_frequency_rank
from analysis.text.phonemes import pronounce
from analysis.text.tokenisation import STOP_WORDS, stem
from analysis.text.truecasing import in_lexicon, is_name
from search.index.clauses import any_of, phrase, term
from search.index.entries import Entry
from search.index.snapshot import Snapshot
from search.query.matching import QueryTerm
from search.ranking.weights import linear_score

MIN_MISSPELLING_LOG_ODDS = -1.0  # chosen with benchmarks.misspelt_names
MIN_NAME_LETTERS = 4  # in either spelling; the longer needs one more
LONG_NAME_LETTERS = 7  # from which a name is still recognised after one more edit
MAX_QUERY_NAMES = 8  # whose misspellings are sought
MAX_CLOSE_NAMES = 8  # that are judged for one name
SAMPLED_STORIES = 4  # that are read for what is said around one spelling
_ALIKE_INITIALS = {"c": "ks", "k": "cq", "q": "k", "s": "c", "g": "j", "j": "g"}


class Usage:
    """Tells how the archive uses one spelling, from a few of the stories that have it."""

    def __init__(self, form: str, snapshot: Snapshot) -> None:
        self.form, self._snapshot = form, snapshot
        self.stories = snapshot.count(term("forms", form))

    @cached_property
    def _places(self) -> list[tuple[Entry, int]]:
        entries = map(self._snapshot.entry, self._snapshot.addresses(term("forms", self.form), SAMPLED_STORIES))
        return [(entry, entry.forms.index(self.form)) for entry in entries if self.form in entry.forms]

    @cached_property
    def subjects(self) -> NDArray[np.float32]:
        """Returns the embeddings of the paragraphs that have it."""
        rows = [entry.rows[entry.paragraph_at(at)] for entry, at in self._places]
        return self._snapshot.embeddings.vectors(np.array(rows, np.intp))

    def shares_neighbour(self, other: "Usage") -> bool:
        """Says whether a word beside this spelling, such as a first name, also stands beside the other."""
        phrases = [
            phrase("forms", (neighbour, other.form)[::step])
            for entry, at in self._places
            for step in (1, -1)
            if 0 <= at - step < len(entry.forms) and (neighbour := entry.forms[at - step]) not in STOP_WORDS
        ]
        return bool(self._snapshot.top(any_of(phrases), 1))


def misspellings(name: str, snapshot: Snapshot) -> dict[str, float]:
    """Returns the archive's other spellings of a folded name, each with the log odds that the same name is meant."""
    odds = {}
    if close := close_names(name, snapshot):
        typed = Usage(name, snapshot)
        for other in (each for form in close if (each := Usage(form, snapshot)).stories):
            features = spelling_features(name, other.form)
            odds[other.form] = (
                linear_score("misspelling", features | usage_features(typed, other))
                if typed.stories
                else linear_score("absent_misspelling", features)
            )
    return {form: each for form, each in odds.items() if each >= MIN_MISSPELLING_LOG_ODDS}


def misspellings_of_terms(terms: Sequence[QueryTerm], snapshot: Snapshot) -> dict[int, dict[str, float]]:
    """Returns the misspellings of the first few names for which a sound-alike may stand, by their terms' places."""
    words = {number: each.words[0].form for number, each in enumerate(terms) if each.phonetic and len(each.words) == 1}
    names = [number for number, form in words.items() if may_be_name(form)][:MAX_QUERY_NAMES]
    return {number: found for number in names if (found := misspellings(words[number], snapshot))}


def close_names(name: str, snapshot: Snapshot) -> list[str]:
    """Returns the archive's names that are a few letters from this one, closest first. An ordinary word has none."""
    if "en" not in snapshot.languages or not may_be_name(name):
        return []
    forms = {form for start in _starts_like(name) for form, _ in snapshot.searcher.terms_with_prefix("forms", start)}
    near = process.extract(name, sorted(forms), scorer=DamerauLevenshtein.distance, score_cutoff=3, limit=None)
    return [other for other, edits, _ in near if _is_close(name, other, edits)][:MAX_CLOSE_NAMES]


def _starts_like(name: str) -> set[str]:
    """Returns the name's first letters with up to one slip, since a large archive has too many words to read."""
    starts = {initial + name[1:3] for initial in name[0] + _ALIKE_INITIALS.get(name[0], "")}
    slips = product((1, 2), ("", *ascii_lowercase), (0, 1))
    return starts | {(name[:at] + letter + name[at + dropped :])[: at + 2] for at, letter, dropped in slips}


def may_be_name(form: str) -> bool:
    return len(form) >= MIN_NAME_LETTERS and form.isascii() and form.isalpha() and is_name(form)


def _is_close(name: str, other: str, edits: float) -> bool:
    letters, alike = max(len(name), len(other)), jellyfish.metaphone(name) == jellyfish.metaphone(other)
    return (
        letters > MIN_NAME_LETTERS
        and edits <= 1 + alike + (letters >= LONG_NAME_LETTERS)
        and (alike or name[0] == other[0])
        and may_be_name(other)
        and stem(name) != stem(other)
    )


def spelling_features(name: str, other: str) -> dict[str, float]:
    return {
        "bias": 1,
        "letters": Indel.normalized_similarity(name, other),
        "phonemes": Levenshtein.normalized_similarity(pronounce(name), pronounce(other)),
        "length": log(min(len(name), len(other))),
        "both_known": in_lexicon(name) and in_lexicon(other),
        "rarity": max(log_frequency_rank(name), log_frequency_rank(other)),
    }


def usage_features(typed: Usage, other: Usage) -> dict[str, float]:
    rarer, commoner = sorted((typed, other), key=lambda usage: usage.stories)
    return {
        "neighbour": rarer.shares_neighbour(commoner),
        "subject": float((typed.subjects @ other.subjects.T).max(initial=0)),
    }
