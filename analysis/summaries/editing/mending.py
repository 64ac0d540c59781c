"""Mends the slips that the words around them give away: split words, doubled starts and lost letters."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import log
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein, Prefix

from analysis.summaries.editing.slips import NATS, surprisals
from analysis.summaries.english.claims import is_doubt, is_negation
from analysis.summaries.english.compression import ELLIPSIS, capitalised
from analysis.summaries.english.syntax import bare, split_punctuation
from analysis.summaries.linear_models import Floats, NamedFeatures, chance
from analysis.text.casing_model import casing_model
from analysis.text.embeddings import log_frequency_rank
from analysis.text.numbers import NUMBER_WORDS
from analysis.text.tokenisation import STOP_WORDS
from analysis.text.truecasing import in_lexicon, is_name

MIN_CHANCE = 0.7  # that a mend is right; chosen by the cross-validation of benchmarks/training/editing.py
MIN_ODDS = 0.06  # that a word or its neighbour is a slip, for a mend to be worth the model's time
NEAR_WORDS = 2  # that are tried in the place of a slip
MIN_NEAR_LETTERS = 5  # a shorter word is near too many others
MIN_NEAR_JOIN_LETTERS = 7
MAX_LETTERS = 30  # of a word that is worth mending
MAX_REPEAT_WORDS = 8
CONTEXT_BEFORE = 5  # words that the model reads with a mend
CONTEXT_AFTER = 3


class Mend(NamedTuple):
    kind: str
    first: int
    stop: int
    text: str  # what stands for those words. It is empty where they are only left out


def mended(words: Sequence[str], odds: Floats, uses: Mapping[str, int]) -> list[str]:
    """Returns the words with each sure mend in square brackets, or with `…` where it only leaves words out."""
    chances = {mend: chance("mend", features) for mend, features in weighed_mends(words, odds, uses)}
    sure: list[Mend] = []
    for mend in sorted(chances, key=chances.__getitem__, reverse=True):
        if chances[mend] >= MIN_CHANCE and not any(_overlap(mend, other) for other in sure):
            sure.append(mend)
    shown = list(words)
    for _, first, stop, text in sorted(sure, key=lambda mend: -mend.first):
        before, core, after = split_punctuation(text)
        shown[first:stop] = f"{before}[{core}]{after}".split() if text else [ELLIPSIS]
    return shown


def weighed_mends(words: Sequence[str], odds: Floats, uses: Mapping[str, int]) -> list[tuple[Mend, NamedFeatures]]:
    """Returns the mends that are worth trying, with their features. `odds` are those of `slip_odds`."""
    mends = [one for one in dict.fromkeys(_proposals(words, odds, uses)) if not _changes_a_claim(words, one)]
    windows = []
    for _, first, stop, text in mends:
        before, after = words[max(first - CONTEXT_BEFORE, 0) : first], words[stop : stop + CONTEXT_AFTER]
        windows += [(*before, *words[first:stop], *after), (*before, *text.split(), *after)]
    distinct = list(dict.fromkeys(windows))
    totals = {window: each.sum() for window, each in zip(distinct, surprisals(distinct), strict=True)}
    gains = {mend: totals[windows[2 * at]] - totals[windows[2 * at + 1]] for at, mend in enumerate(mends)}
    found = []
    for mend, gain in gains.items():
        rivals = (gains[other] for other in gains if other != mend and _overlap(mend, other))
        old, new = words[mend.first : mend.stop], bare(mend.text)
        features = {
            mend.kind: 1,
            "gain": min(gain, 15) / NATS,
            "margin": min(gain - max([0, *rivals]), 10) / NATS,
            "odds": log(odds[max(mend.first - 1, 0) : mend.stop + 1].sum()) / 2,
            "unknown": not all(map(in_lexicon, old)),
            "capital": mend.first > 0 and old[0][0].isupper(),
            "said again": all(uses.get(bare(word), 0) > 1 for word in old) and mend.kind != "repeat",
            "in the story": new in uses,
            "letters": log(len(new)) - 1.5 if new else 0,
            "edits": Levenshtein.distance("".join(map(bare, old)), new.replace(" ", "")) if new else 0,
        }
        found.append((mend, features))
    return found


def _overlap(one: Mend, other: Mend) -> bool:
    return one.first < other.stop and other.first < one.stop


def _proposals(words: Sequence[str], odds: Floats, uses: Mapping[str, int]) -> Iterator[Mend]:
    plain = [bare(word) for word in words]
    for at, word in enumerate(plain):
        for size in range(1, MAX_REPEAT_WORDS):
            if plain[at : at + size] == plain[at + size : at + 2 * size] and words[at + size - 1][-1].isalpha():
                yield Mend("repeat", at, at + size, "")
        if not word.isalpha() or len(word) > MAX_LETTERS:
            continue
        following = plain[at + 1] if at + 1 < len(words) and words[at][-1].isalpha() else ""
        is_suspect = odds[at : at + 2].sum() >= MIN_ODDS
        if following.isalpha():
            if word + following in _common_words() or word + following in uses:
                yield _spelt("join", words, at, at + 2, word + following)
            elif is_suspect and len(word + following) >= MIN_NEAR_JOIN_LETTERS:
                near = _near(word + following, uses, 1)
                yield from (_spelt("near join", words, at, at + 2, one) for one in near if one not in plain)
            shared = Prefix.similarity(word, following)
            if word != following and word not in STOP_WORDS and shared >= max(2, len(word) - 2):
                yield Mend("false start" if shared < len(word) else "doubled start", at, at + 1, "")
        if not in_lexicon(word) and len(word) >= MIN_NEAR_LETTERS:
            yield from (_spelt("near", words, at, at + 1, near) for near in _near(word, uses, 2))
            for cut in range(2, len(word) - 1):
                if word[cut:] in _common_words() and word[:cut] in _common_words():
                    yield _spelt("split", words, at, at + 1, f"{word[:cut]} {word[cut:]}")


def _near(word: str, uses: Mapping[str, int], most_edits: int) -> list[str]:
    """Returns the likeliest words that are spelt nearly like this one: the story's own, and common ones."""
    known = [*_common_words(), *(one for one in uses if one.isalpha() and in_lexicon(one))]
    found = process.extract(word, known, scorer=Levenshtein.distance, score_cutoff=most_edits, limit=None)
    costs = {near: 3 * edits + log_frequency_rank(near) - 4 * (near in uses) for near, edits, _ in found}
    return sorted(costs, key=lambda near: (costs[near], near))[:NEAR_WORDS]


@cache
def _common_words() -> dict[str, None]:
    return dict.fromkeys(word for word in casing_model().clusters if word.isalpha())


def _spelt(kind: str, words: Sequence[str], first: int, stop: int, text: str) -> Mend:
    """Gives a mend its capital, and the punctuation around the words that it stands for."""
    cased = " ".join(capitalised(word) if is_name(word) else word for word in text.split())
    cased = capitalised(cased) if first == 0 and words[0][0].isupper() else cased
    return Mend(kind, first, stop, split_punctuation(words[first])[0] + cased + split_punctuation(words[stop - 1])[2])


def _changes_a_claim(words: Sequence[str], mend: Mend) -> bool:
    """No mend adds or removes a denial, a doubt or a number, since a wrong one would turn the story round."""
    touched = map(bare, [*words[mend.first : mend.stop], *mend.text.split()])
    return any(is_negation(word) or is_doubt(word) or word in NUMBER_WORDS or word[:1].isdigit() for word in touched)
