"""Anchors: a place in a transcript, known by the words around it, and found again when those have moved or changed."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from math import ceil
from typing import Literal

from rapidfuzz.distance import Levenshtein

from analysis.timeline import Seconds, Span, Word, letters

ROUNDING = 0.001  # seconds; pages and links carry times to the millisecond
DRIFT = 1.5  # seconds by which a new recognition may move a word
CONTEXT = 8  # words kept on each side
REACH = 250  # words searched on each side of an anchor's old time, which covers a minute's lag of captions
SLACK = 6  # words that an anchor's surroundings may have gained
GROWTH = 3  # words by which a corrected run may have become longer or shorter
CANDIDATES = 6  # places that are compared closely
# So many of an anchor's words must be found in unbroken runs: at its old time, within reach, and anywhere at all.
MIN_MATCHES_UNMOVED = 4
MIN_MATCHES_IN_REACH = 6
MIN_MATCHES_ANYWHERE = 12

Side = Literal["before", "after"]


@dataclass(frozen=True)
class Anchor:
    """A moment between two words or, for a correction, a run of words. Words are kept as their `letters`."""

    time: Seconds
    before: list[str]
    after: list[str]
    side: Side = "after"  # the words that a moment stays with, should others come between
    offset: Seconds = 0.0  # from the start of the word after it, or from the end of the word before it
    covered: list[str] = field(default_factory=list)
    duration: Seconds = 0.0  # of a correction

    @property
    def pattern(self) -> list[str]:
        return [*self.before, *self.covered, *self.after]


@dataclass(frozen=True)
class Found:
    time: Seconds
    has_its_words: bool  # False when only the words on its other side were found


def index_at(words: Sequence[Word], at: Seconds) -> int:
    """Returns the index of the first word that starts at this time or later."""
    return bisect_left(words, at - ROUNDING, key=lambda word: word.start)


def _spelt(words: Sequence[Word]) -> list[str]:
    return [letters(word.text) for word in words]


def _context(words: Sequence[Word], first: int, last: int) -> tuple[list[str], list[str]]:
    return _spelt(words[max(0, first - CONTEXT) : first]), _spelt(words[last : last + CONTEXT])


def anchor_moment(words: Sequence[Word], at: Seconds, side: Side | None = None) -> Anchor:
    """Without a `side`, the moment stays with the nearer word."""
    gap = index_at(words, at)
    offsets: dict[Side, Seconds] = {}
    if gap < len(words):
        offsets["after"] = round(at - words[gap].start, 3)
    if gap:
        offsets["before"] = round(at - words[gap - 1].end, 3)
    if side is None or side not in offsets:
        side = min(offsets, key=lambda each: max(0.0, offsets[each] * (1 if each == "before" else -1)), default="after")
    return Anchor(at, *_context(words, gap, gap), side, offsets.get(side, 0.0))


def anchor_words(words: Sequence[Word], run: slice, span: Span) -> Anchor:
    """The run may be empty, for words that fill a gap."""
    covered, duration = _spelt(words[run]), round(span.end - span.start, 3)
    return Anchor(span.start, *_context(words, run.start, run.stop), covered=covered, duration=duration)


class Locator:
    """Finds anchors in a transcript. `approximate` says that an anchor's time may be far from that of its words."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words, self._spelt = list(words), _spelt(words)

    def replace(self, run: slice, words: Sequence[Word]) -> None:
        self.words[run], self._spelt[run] = words, _spelt(words)

    def moment(self, anchor: Anchor, approximate: bool, shift: Seconds = 0.0) -> Found | None:
        """`shift` is how far a neighbouring anchor has moved."""
        if not (pairs := self._aligned(anchor, anchor.time + shift, approximate)):
            return None
        gap, after = len(anchor.before), anchor.side == "after"
        own = sum((place >= gap) == after for place in pairs)
        has_its_words = own >= min(2, len(anchor.after if after else anchor.before))
        index = self._boundary(anchor.pattern, pairs, gap, after)
        return Found(self._time_at(anchor, index, approximate), has_its_words)

    def _time_at(self, anchor: Anchor, index: int, approximate: bool) -> Seconds:
        before, after = self.words[index - 1] if index else None, next(iter(self.words[index : index + 1]), None)
        edge = after.start if after and (anchor.side == "after" or not before) else self.words[index - 1].end
        at = edge + anchor.offset
        is_inside_word = anchor.side == "before" and anchor.offset < 0
        earliest = (before.start + 2 * ROUNDING if is_inside_word else before.end) if before else 0.0
        # Far from any word, as in music, the clock of sound and pictures says more than the words do.
        by_clock = not approximate and abs(at - anchor.time) <= DRIFT < abs(anchor.offset)
        at = anchor.time if by_clock else at
        in_pause = min(max(at, earliest), after.start) if after else max(at, earliest)
        return at if by_clock and abs(in_pause - at) > DRIFT else round(in_pause, 3)

    def run(self, anchor: Anchor, approximate: bool, new_words: int) -> slice | None:
        """Returns the words that a correction of so many words now replaces, or None if it has no safe place."""
        if not approximate and not anchor.covered:
            return self._by_clock(anchor)
        pairs = self._aligned(anchor, anchor.time, approximate)
        start, end = len(anchor.before), len(anchor.before) + len(anchor.covered)
        if pairs:
            edges = (
                self._boundary(anchor.pattern, pairs, start, True),
                self._boundary(anchor.pattern, pairs, end, False),
            )
            first, last = sorted(edges)
            if anchor.covered and "".join(self._spelt[first:last]) == "".join(anchor.covered) and first < last:
                return slice(first, last)
            # Words that now read otherwise are replaced only between their old neighbours.
            margin = 2 if first < last else 1
            led = any(start - step in pairs for step in range(1, margin + 1))
            followed = any(end + step in pairs for step in range(margin))
            if first < last or not anchor.covered:
                led, followed = led or not anchor.before, followed or not anchor.after
            if led and followed and last - first <= max(len(anchor.covered), new_words) + GROWTH:
                return slice(first, last)
        if not approximate and (run := self._by_clock(anchor)).start < run.stop:
            reads_the_same = "".join(self._spelt[run]) == "".join(anchor.covered)
            is_near = bool(pairs) and abs(self._boundary(anchor.pattern, pairs, start, True) - run.start) <= 1
            return run if reads_the_same or is_near else None
        return None

    def _by_clock(self, anchor: Anchor) -> slice:
        edges = anchor.time, anchor.time + anchor.duration
        return slice(*(bisect_left(self.words, at, key=lambda word: (word.start + word.end) / 2) for at in edges))

    def _aligned(self, anchor: Anchor, near: Seconds, approximate: bool) -> dict[int, int]:
        """Returns the transcript's index for each of the anchor's words that was found, or nothing."""
        pattern, centre = anchor.pattern, index_at(self.words, near)
        own = range(len(anchor.before)) if anchor.side == "before" else range(len(anchor.before), len(pattern))
        expected = centre - len(anchor.before)
        searches = [(range(max(0, expected - REACH), centre + len(pattern) + REACH), MIN_MATCHES_IN_REACH, 0.5)]
        if approximate:
            searches.append((range(len(self.words)), MIN_MATCHES_ANYWHERE, 0.75))
        for within, needed, share in searches:
            fits = []
            for diagonal in self._diagonals(pattern, within, expected):
                pairs, matches = self._compared(pattern, diagonal)
                at = self.words[min(max(diagonal + len(anchor.before), 0), len(self.words) - 1)].start
                unmoved = not approximate and abs(at - near) <= DRIFT + abs(anchor.offset)
                if matches >= min(MIN_MATCHES_UNMOVED if unmoved else needed, ceil(share * len(pattern))):
                    score = matches + MIN_MATCHES_UNMOVED * unmoved + sum(place in own for place in pairs) / 2
                    fits.append((score, -abs(diagonal - expected), pairs))
            if fits:
                return max(fits, key=lambda fit: fit[:2])[2]
        return {}

    def _diagonals(self, pattern: list[str], within: range, expected: int) -> list[int]:
        """Returns the indices at which the pattern most likely starts, as its pairs of words vote."""
        size = min(2, len(pattern))
        places = defaultdict(list)
        for place in range(len(pattern) - size + 1 if size else 0):
            places[tuple(pattern[place : place + size])].append(place)
        spelt = self._spelt[within.start : within.stop]
        grams = zip(*(spelt[step:] for step in range(size)), strict=False)
        votes = Counter(
            index - place for index, gram in enumerate(grams, within.start) for place in places.get(gram, ())
        )
        return sorted(votes, key=lambda diagonal: (-votes[diagonal], abs(diagonal - expected)))[:CANDIDATES]

    def _compared(self, pattern: list[str], diagonal: int) -> tuple[dict[int, int], int]:
        """Returns the words that match around this index, and how many of them do so in runs."""
        if diagonal >= 0 and self._spelt[diagonal : diagonal + len(pattern)] == pattern:
            return {place: diagonal + place for place in range(len(pattern))}, len(pattern)
        first = max(0, diagonal - SLACK)
        window = self._spelt[first : diagonal + len(pattern) + SLACK]
        blocks = SequenceMatcher(None, pattern, window, autojunk=False).get_matching_blocks()
        runs = [block for block in blocks if block.size > 1]
        # A lone word counts only in line with a run, since "the" is everywhere.
        kept = [one for one in blocks if any(abs(one.b - one.a - run.b + run.a) <= 2 for run in runs)]
        pairs = {place + step: first + index + step for place, index, size in kept for step in range(size)}
        return pairs, sum(run.size for run in runs)

    def _boundary(self, pattern: list[str], pairs: dict[int, int], gap: int, stays_with_next: bool) -> int:
        """Returns the index of the transcript's word that follows this gap in the pattern."""
        if gap in pairs and (stays_with_next or gap - 1 not in pairs):
            return pairs[gap]
        left, right = (
            max((at for at in pairs if at < gap), default=None),
            min((at for at in pairs if at >= gap), default=None),
        )
        if left is None:
            return max(0, pairs[min(pairs)] - (min(pairs) - gap))
        if left == gap - 1 or right is None:
            return min(len(self.words), pairs[left] + gap - left)
        # The words on both sides have changed, so their letters decide.
        head, tail = "".join(pattern[left + 1 : gap]), "".join(pattern[gap:right])
        low, high = pairs[left] + 1, pairs[right]
        return min(
            range(low, high + 1),
            key=lambda cut: (
                Levenshtein.distance(head, "".join(self._spelt[low:cut]))
                + Levenshtein.distance(tail, "".join(self._spelt[cut:high]))
            ),
        )
