"""Finds the words that a correction was made on, after recognition or alignment has moved or changed them."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from analysis.text.sentences import words_of
from analysis.timeline import Word, join_words
from library.models import Edit

DRIFT = 1.0  # seconds by which a new recognition may move a word
CAPTION_LAG = 60.0  # seconds by which alignment may move a captioned word
NEIGHBOURS = 4  # words kept on each side
CONVINCING = 3  # neighbours that mark a place whose own words have changed
STRETCH = 3  # words that such a place may have gained


def letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())


def context_of(words: Sequence[Word], start: float, count: int) -> dict[str, list[str]]:
    """For a correction of `count` words from `start`. The nearest neighbours come first."""
    first = _index_at(words, start - 0.001)
    before, after = words[max(0, first - NEIGHBOURS) : first][::-1], words[first + count : first + count + NEIGHBOURS]
    return {"before": [letters(word.text) for word in before], "after": [letters(word.text) for word in after]}


def place_of(edit: Edit, words: Sequence[Word]) -> slice | None:
    """By its words and their neighbours, or else by its time. None when neither can be trusted."""
    was, count = letters(edit.was), len(words_of(edit.was))
    first = _index_at(words, edit.start - 0.001)
    unmoved = words[first : first + count]
    if letters(join_words(unmoved)) == was and context_of(words, edit.start, count) == edit.context:
        return slice(first, first + count)
    if moved := _best_fit(edit, words, was, count):
        return moved
    first, last = (
        bisect_left(words, at, key=lambda word: (word.start + word.end) / 2) for at in (edit.start, edit.end)
    )
    # A late caption's time now belongs to other words.
    return None if edit.approximate and first < last else slice(first, last)


def _index_at(words: Sequence[Word], at: float) -> int:
    return bisect_left(words, at, key=lambda word: word.start)


def _best_fit(edit: Edit, words: Sequence[Word], was: str, count: int) -> slice | None:
    """Of the runs within reach that read as before, or that lie between the same neighbours."""
    reach = CAPTION_LAG if edit.approximate else DRIFT
    low, high = _index_at(words, edit.start - reach), _index_at(words, edit.start + reach)
    margin = range(max(0, low - NEIGHBOURS), min(len(words), high + count + STRETCH + NEIGHBOURS))
    spelt = {index: letters(words[index].text) for index in margin}
    before, after = edit.context.get("before", ()), edit.context.get("after", ())
    fits = []
    for first in range(low, min(high + 1, len(words))):  # words may be put in after the last one within reach
        lead = sum(spelt.get(first - step) == word for step, word in enumerate(before, 1))
        for last in range(first + max(0, count - STRETCH), min(first + count + STRETCH, len(words)) + 1):
            reads = bool(was) and first < high and "".join(spelt[index] for index in range(first, last)) == was
            trail = sum(spelt.get(last + step) == word for step, word in enumerate(after))
            if reads and abs(words[first].start - edit.start) > DRIFT:  # the same words may be said again nearby
                reads = lead + trail >= min(CONVINCING - 1, len(before) + len(after))
            if reads or ((lead or not before) and (trail or not after) and lead + trail >= CONVINCING):
                misfit = abs(last - first - count), abs(words[first].start - edit.start)
                fits.append((-lead - trail - 1.5 * reads, misfit, first, last))
    return slice(*min(fits)[2:]) if fits else None
