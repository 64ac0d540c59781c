"""Walks the written and the spoken words from match to match, and keeps one reading of each stretch between."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from analysis.captions.matching import REACH, Pair
from analysis.captions.readings import LEFT_OUT, Judge, say_the_same
from analysis.timeline import Mark, Origin, Seconds, Span, Transcript, Word, overlap

QUICKEST_WORD, USUAL_WORD, LONGEST_WORD = 0.12, 0.3, 1.0  # seconds
LONGEST_ASIDE = 12  # words of a script beyond those said; more are a note or a dropped item, and are left out
LONGEST_LEAD_IN = 8  # words that captions drop from the start of a turn: "Well, you know,"
OUT_OF_STEP = 2.0  # seconds by which captions may overrun an edge and still belong to the recording
TICK = 0.001
_STOPS = ".?!。？！؟"


class Merger:
    def __init__(self, speech: Transcript, written: Sequence[Word], pairs: Sequence[Pair], duration: Seconds) -> None:
        self.words: list[Word] = []
        self.alternatives: list[Word] = []
        self._speech, self._written, self._duration = speech, written, duration
        self._timed = written[0].origin != Origin.SCRIPT
        self._places: dict[int, int] = {}  # for a written word, the index in `words` of it or of what stands for it
        spoken = speech.words
        steps = list(pairwise([(-1, -1), *pairs, (len(written), len(spoken))]))
        disputed = [
            word
            for before, after in steps
            if after[0] - before[0] > 1 and after[1] - before[1] <= after[0] - before[0] + LEFT_OUT <= REACH
            for word in spoken[before[1] + 1 : after[1]]
        ]
        self._judge = Judge.of(written, [spoken[at] for _, at in pairs], disputed, speech.language)
        for before, after in steps:
            self._differ(before, after)
            if after[0] < len(written):
                self._agree(*after)

    def moved(self, marks: Sequence[Mark]) -> list[Mark]:
        """Each mark at its word's new time, or at the start of that sentence if the captions dropped its opening."""
        moved = []
        for mark in marks:
            index = self._places.get(bisect_left(self._written, mark.at, key=lambda word: word.start))
            if index is not None and index < len(self.words):
                moved.append(mark._replace(at=self.words[self._opening(index)].start))
        return moved

    def _opening(self, index: int) -> int:
        for first in range(index, max(-1, index - LONGEST_LEAD_IN), -1):
            if first == 0 or self.words[first - 1].text[-1] in _STOPS:
                return first
            if self.words[first - 1].origin != Origin.RECOGNISED:
                break
        return index

    def _add(self, word: Word) -> None:
        if self.words and word.start <= self.words[-1].start:
            start = round(self.words[-1].start + TICK, 3)
            word = word._replace(start=start, end=max(start, word.end))
        if self.words and self.words[-1].end > word.start:
            self.words[-1] = self.words[-1]._replace(end=word.start)
        self.words.append(word)

    def _agree(self, ours: int, theirs: int) -> None:
        written, spoken = self._written[ours], self._speech.words[theirs]
        opens = theirs == 0 or not (self._speech.words[theirs - 1].text.rstrip(",")[-1:] + spoken.text[0]).isalnum()
        self._places[ours] = len(self.words)
        self._add(Word(self._judge.agreed_text(written, spoken, opens), spoken.start, spoken.end, 1.0, written.origin))

    def _differ(self, before: Pair, after: Pair) -> None:
        spoken = self._speech.words[before[1] + 1 : after[1]]
        room = Span(
            self._speech.words[before[1]].end if before[1] >= 0 else 0.0,
            self._speech.words[after[1]].start if after[0] < len(self._written) else self._duration,
        )
        indices, written = self._in_room(before[0], after[0], room) if after[0] - before[0] > 1 else (range(0), [])
        shown: Sequence[Word] = spoken
        other: Sequence[Word] = written
        unheard = len(written) - len(spoken)
        if written and spoken and unheard < LEFT_OUT:
            other = written = _over(written, spoken)
        if written and spoken and say_the_same(written, spoken, self._speech.language):
            shown, other = written, []
        elif written and self._could_be_said(written, spoken, room):
            if not (spoken and self._judge.prefers_speech(written, spoken)):
                shown, other = written, spoken
        elif not self._timed and unheard > LONGEST_ASIDE:
            other = []
        for step, at in enumerate(indices):
            self._places[at] = len(self.words) + step * len(shown) // len(indices)
        for word in shown:
            self._add(word)
        self.alternatives += other

    def _could_be_said(self, written: Sequence[Word], spoken: Sequence[Word], room: Span) -> bool:
        """Words that the recogniser did not hear need time to have been said in, and a script's need speech too."""
        unheard = len(written) - len(spoken)
        within_sentence = bool(self.words) and self.words[-1].text[-1] not in _STOPS
        if unheard < LEFT_OUT and (spoken or (self._judge.verbatim and within_sentence)):
            return True
        seconds = room.end - room.start if self._timed else sum(overlap(room, gap) for gap in self._speech.gaps)
        return seconds >= QUICKEST_WORD * (len(written) if self._timed else unheard)

    def _in_room(self, before: int, after: int, room: Span) -> tuple[range, list[Word]]:
        """The written words between two matches, keeping their own pace. Those outside the recording are dropped."""
        words = self._written[before + 1 : after]
        first = self._written[before].end if before >= 0 else words[0].start
        last = self._written[after].start if after < len(self._written) else words[-1].end
        length = max(last - first, TICK)
        pace = 1.0 if self._timed else USUAL_WORD * len(words) / length
        if before < 0:
            start, scale = room.end - length * pace, pace
        else:
            start, scale = room.start, pace if after == len(self._written) else max(0.0, room.end - room.start) / length
        moved = []
        for word in words:
            begins = start + (word.start - first) * scale
            ends = begins + min((word.end - word.start) * scale, LONGEST_WORD)
            moved.append(word._replace(start=round(begins, 3), end=round(ends, 3)))
        low, high = 0, len(moved)
        if self._timed and (moved[0].start < -OUT_OF_STEP or moved[-1].start > self._duration + OUT_OF_STEP):
            low, high = (bisect_left(moved, edge, key=lambda word: word.start) for edge in (0.0, self._duration))
        kept = [word._replace(start=self._clamped(word.start), end=self._clamped(word.end)) for word in moved[low:high]]
        return range(before + 1 + low, before + 1 + high), kept

    def _clamped(self, moment: Seconds) -> Seconds:
        return min(max(moment, 0.0), self._duration)


def _over(written: Sequence[Word], spoken: Sequence[Word]) -> list[Word]:
    """The written words at the times of the spoken ones, by their share of the letters, leaving pauses empty."""
    if len(written) == len(spoken):
        return [ours._replace(start=theirs.start, end=theirs.end) for ours, theirs in zip(written, spoken, strict=True)]
    our_edges, their_edges = (
        list(accumulate((len(word.text) for word in words), initial=0)) for words in (written, spoken)
    )

    def moment(letters: float) -> Seconds:
        place = letters * their_edges[-1] / our_edges[-1]
        index = min(max(bisect_left(their_edges, place) - 1, 0), len(spoken) - 1)
        share = (place - their_edges[index]) / len(spoken[index].text)
        return round(spoken[index].start + share * (spoken[index].end - spoken[index].start), 3)

    edges = pairwise(our_edges)
    return [word._replace(start=moment(a + 1e-6), end=moment(b)) for word, (a, b) in zip(written, edges, strict=True)]
