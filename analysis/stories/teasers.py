"""Finds the pieces that only promise a story. Search hides them, so a doubtful one stays news."""

import re
from collections.abc import Sequence

import numpy as np

from analysis.stories.cue_phrases import CUES
from analysis.stories.formulas import NETWORK
from analysis.stories.sentence_table import ADVERT_GAP_SECONDS, SentenceTable

# The weaker the promise, the shorter a piece must be to count as nothing more.
LONGEST_TEASER = 40.0  # seconds
LONGEST_TEASED_ITEM = 20.0  # seconds
SHORTEST_ITEM = 14.0  # seconds
MOST_WORDS_BEFORE_A_BREAK = 50  # chosen on the captions of 2015 and June 2006
MOST_WORDS_BEFORE_A_HINT = 30  # chosen on the same captions
MOST_HEADLINES = 6
_HINT = re.compile(
    r"^(?:(?:and|also|but|well|then) )*(?:next|later|ahead|plus|what|why|how|who|see|hear|find out)\b"
    r"|\b(?:we|i)(?:'ll| will) (?!be (?:right )?back|take a|see you)|\b(?:next|ahead|returns|continues|after this)$"
    r"|\b(?:coming up|(?:just|more|straight|that's) ahead|in a moment|after (?:the|a) break|stay with us)\b"
)
_PROMOTES = re.compile(
    r"^(?:(?:and|so|be sure to) )*(?:tune in|don't miss|join us)\b"
    rf"|\b(?:eastern|pacific) (?:\w+ ){{0,3}}on {NETWORK}\b"
)
_STARTS_NOW = re.compile(r"\b(?:starts|begins) right now$")
_BUT_FIRST = re.compile(r"^but first\b")


def teasers_among(sentences: SentenceTable, pieces: Sequence[slice], adverts: Sequence[bool]) -> list[int]:
    """Finds short pieces that promise a story, and the items of such a list between the promise and a break."""
    after_gap = [sentences.pauses[piece.start] > ADVERT_GAP_SECONDS for piece in pieces]
    in_break = [advert or gap for advert, gap in zip(adverts, after_gap, strict=True)]
    teasers: list[int] = []
    listed: list[int] | None = None  # the short pieces since a teaser
    for number, piece in enumerate(pieces):
        if in_break[number]:
            teasers += listed or []
            listed = None
        if adverts[number]:
            listed = None
        elif _promises(sentences, piece, near_break=any(in_break[number + 1 : number + 3])) or (
            in_break[number : number + 2] == [False, True] and _hints(sentences, piece)
        ):
            teasers += [*(listed or []), number]
            listed = []
        elif listed is not None and len(listed) < 2 and _is_brief(sentences, piece) and not _goes_on(sentences, piece):
            listed.append(number)
        else:
            listed = None
    return teasers + _opening_headlines(sentences, pieces, adverts)


def _opening_headlines(sentences: SentenceTable, pieces: Sequence[slice], adverts: Sequence[bool]) -> list[int]:
    """Finds the brief pieces that lead up to "... starts right now"."""
    found: list[int] = []
    brief: list[int] = []
    for number, piece in enumerate(pieces):
        longest = LONGEST_TEASED_ITEM if brief else SHORTEST_ITEM
        if not adverts[number] and _seconds(sentences, piece) <= longest and _says(sentences, piece, _STARTS_NOW):
            found += [*brief[-MOST_HEADLINES:], number]
        brief = [*brief, number] if _is_brief(sentences, piece) and not adverts[number] else []
    return found


def _says(sentences: SentenceTable, piece: slice, phrase: re.Pattern[str]) -> bool:
    return any(map(phrase.search, sentences.bare[piece]))


def _goes_on(sentences: SentenceTable, piece: slice) -> bool:
    return _says(sentences, piece, _BUT_FIRST)


def _is_brief(sentences: SentenceTable, piece: slice) -> bool:
    return _seconds(sentences, piece) <= SHORTEST_ITEM


def _seconds(sentences: SentenceTable, piece: slice) -> float:
    return sentences.ends[piece.stop - 1] - sentences.starts[piece.start]


def _promises(sentences: SentenceTable, piece: slice, near_break: bool) -> bool:
    seconds, teases = _seconds(sentences, piece), piece.start + np.flatnonzero(sentences.cues["teases"][piece])
    if _goes_on(sentences, piece):
        return False
    if _PROMOTES.search(sentences.bare[piece.start]):
        return seconds <= LONGEST_TEASER
    if seconds <= LONGEST_TEASED_ITEM and _says(sentences, piece, _PROMOTES):
        return True
    if not teases.size:
        return near_break and sentences.tokens[piece.start][:1] == ["plus"] and seconds <= LONGEST_TEASED_ITEM
    if sentences.formulas[piece.start : teases[0]].all():
        return seconds <= LONGEST_TEASER
    # "Coming up, ..." is about what follows it, so what went before was news.
    follows_news = CUES["teases"].match(sentences.bare[teases[0]])
    return seconds <= (LONGEST_TEASED_ITEM if near_break and not follows_news else SHORTEST_ITEM)


def _hints(sentences: SentenceTable, piece: slice) -> bool:
    """Right before a break, a question or a "we'll ask him" is promise enough, unless news comes first."""
    said = np.cumsum(sentences.lengths[piece] * ~sentences.formulas[piece])
    hints = [
        text.endswith("?") or bool(_HINT.search(bare))
        for text, bare in zip(sentences.texts[piece], sentences.bare[piece], strict=True)
    ]
    before = np.append(0, said)[hints.index(True)] if any(hints) else np.inf
    return bool(said[-1] <= MOST_WORDS_BEFORE_A_BREAK and before <= MOST_WORDS_BEFORE_A_HINT)
