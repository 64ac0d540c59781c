"""Steers recognition towards the user's names and terms, and keeps them out of where they were not said.

Whisper first listens with no hint. Only the terms that resemble something it heard are then suggested, and only
where it heard that may its second reading put one in.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from analysis.speech.seams import bare
from analysis.text.phonemes import pronounce
from analysis.timeline import Word, join_words, overlap

# Chosen with benchmarks/speech_accuracy.py, on its tuning half.
_ALIKE = 62  # per cent, in letters or in phonemes
_SAME_SOUND = 90
_SURE = 0.85  # words this likely give way only to another spelling of the same sound
_MOST_SUGGESTED = 12
_MOST_WORDS = 6
_EDGES = re.compile(r"(\W*).*?((?:['’]s)?\W*)")


def resembling(terms: Sequence[str], words: Sequence[Word], language: str) -> list[str]:
    """The terms that may have been misheard among these words, the likeliest last, where a prompt counts most."""
    phrases = [words[first:end] for first, end in _stretches(len(words))]
    if not terms or not phrases:
        return []
    texts = [join_words(phrase) for phrase in phrases]
    likeness = _likeness(terms, texts, language)
    sure = np.array([_is_sure(phrase) for phrase in phrases])
    likeness[(likeness < _SAME_SOUND) & sure] = 0
    for row in np.flatnonzero(likeness.max(axis=1) == 100).tolist():
        right = [span for span, text in zip(phrases, texts, strict=True) if _is(terms[row], text)]
        likeness[row, [any(word in phrase for span in right for word in span) for phrase in phrases]] = 0
        likeness[:, [phrase in right for phrase in phrases]] = 0
    best = likeness.max(axis=1)
    return [terms[row] for row in np.argsort(best)[-_MOST_SUGGESTED:].tolist() if best[row] >= _ALIKE]


def with_terms(terms: Sequence[str], plain: Sequence[Word], steered: Sequence[Word], language: str) -> list[Word]:
    """The plain reading, with each term that the steered one has in the place of words that resemble it."""
    words = list(plain)
    by_letters, by_sounds = ({_forms(term, language)[kind]: term for term in terms} for kind in (0, 1))
    for first, end in _stretches(len(steered)):
        said = steered[first:end]
        letters, sounds = _forms(join_words(said), language)
        # Whisper may hold to its own spelling of a name. The same sound is then enough.
        name = first > 0 and not steered[first - 1].text.endswith((".", "?", "!")) and join_words(said).istitle()
        term = by_letters.get(letters) or (by_sounds.get(sounds) if name else None)
        if term is None:
            continue
        whole = Word(term, said[0].start, said[-1].end)
        places = [at for at, word in enumerate(words) if overlap(word, whole) > (word.end - word.start) / 2]
        if not places:
            continue
        heard = words[places[0] : places[-1] + 1]
        likeness = _likeness([term], [join_words(heard)], language)[0, 0]
        if likeness >= (_SAME_SOUND if _is_sure(heard) else _ALIKE):
            words[places[0] : places[-1] + 1] = _spelt(term, heard, said)
    return words


def _stretches(count: int) -> Iterator[tuple[int, int]]:
    return ((first, end) for first in range(count) for end in range(first + 1, min(first + _MOST_WORDS, count) + 1))


def _is_sure(words: Sequence[Word]) -> bool:
    return all(word.confidence >= _SURE for word in words)


def _core(text: str) -> str:
    """Without the punctuation and the possessive around it."""
    before, after = _edges(text)
    return text[len(before) : len(text) - len(after)]


def _edges(text: str) -> tuple[str, str]:
    found = _EDGES.fullmatch(text)
    return (found[1], found[2]) if found else ("", "")


def _is(term: str, text: str) -> bool:
    return _core(term) == _core(text)


def _likeness(terms: Sequence[str], texts: Sequence[str], language: str) -> NDArray[np.float32]:
    by_kind = (zip(*(_forms(text, language) for text in side), strict=True) for side in (terms, texts))
    return np.maximum(*(process.cdist(ours, theirs, scorer=fuzz.ratio) for ours, theirs in zip(*by_kind, strict=True)))


@lru_cache(maxsize=50_000)
def _forms(text: str, language: str) -> tuple[str, str]:
    """Its letters and its sounds."""
    parts = [bare(part) for part in re.split(r"[\s-]+", _core(text))]
    return "".join(parts), pronounce(" ".join(parts), language) or "".join(parts)


def _spelt(term: str, heard: Sequence[Word], said: Sequence[Word]) -> list[Word]:
    """The term as the user spells it, in the time and the punctuation of the words that it replaces."""
    before, after = _edges(join_words(heard))
    if term.istitle() and join_words(said).islower():
        term = term.lower()  # a bush is not Bush
    elif term.islower() and heard[0].text.istitle():
        term = term[0].upper() + term[1:]
    texts = f"{before}{term}{after.removeprefix(_edges(term)[1])}".split()
    confidence = fmean(word.confidence for word in said)
    edges = np.linspace(heard[0].start, heard[-1].end, len(texts) + 1).tolist()
    if len(texts) == len(heard):
        return [word._replace(text=text, confidence=confidence) for word, text in zip(heard, texts, strict=True)]
    return [Word(text, edges[at], edges[at + 1], confidence) for at, text in enumerate(texts)]
