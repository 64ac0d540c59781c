"""Compares files of one transcript, such as the five that Whisper writes, and says which to use."""

from functools import cached_property, reduce
from typing import Generic, TypeVar

from analysis.timeline import Transcript, has_times, letters

MIN_SHARED_PHRASES = 0.6  # of the longer one's, which leaves room to correct a word in eight
MIN_LENGTH = 0.9  # of another version's letters, to be used in its place
SAVED_TOGETHER = 60.0  # seconds
T = TypeVar("T")


def phrases_of(transcript: Transcript) -> set[tuple[str, ...]]:
    """Returns its runs of three words."""
    words = [letters(word.text) for word in transcript.words]
    return {tuple(words[first : first + 3]) for first in range(max(1, len(words) - 2))}


class Version(Generic[T]):
    """A transcript, with the file that it was read from."""

    def __init__(self, file: T, transcript: Transcript, saved: float, size: int) -> None:
        self.file, self.transcript, self._saved, self._size = file, transcript, saved, size
        self.is_timed = has_times(transcript.words)

    @cached_property
    def _phrases(self) -> set[tuple[str, ...]]:
        return phrases_of(self.transcript)

    @cached_property
    def _letters(self) -> str:
        return letters("".join(word.text for word in self.transcript.words))

    @cached_property
    def _richness(self) -> tuple[object, ...]:
        marks, words = self.transcript.marks, self.transcript.words
        return (
            self.is_timed,
            any(mark.name for mark in marks),
            any(mark.kind in ("speaker", "story") for mark in marks),
            not self.transcript.approximate,
            any(word.confidence < 1 for word in words),
            self._size,
            self._letters,
        )

    def is_version_of(self, other: "Version[T]") -> bool:
        longer = max(len(self._phrases), len(other._phrases))
        return len(self._phrases & other._phrases) >= MIN_SHARED_PHRASES * longer

    def adds_to(self, other: "Version[T]") -> bool:
        """Says whether it has many more words, or other words that were saved later, as corrections are."""
        if MIN_LENGTH * len(self._letters) > len(other._letters):
            return True
        is_later = self._saved > other._saved + SAVED_TOGETHER
        return is_later and self._letters != other._letters and len(self._letters) >= MIN_LENGTH * len(other._letters)

    def outranks(self, other: "Version[T]") -> bool:
        if self.is_timed == other.is_timed and self.adds_to(other) != other.adds_to(self):
            return self.adds_to(other)
        return self._richness > other._richness


def best_of(versions: list[Version[T]]) -> Version[T]:
    return reduce(lambda best, other: other if other.outranks(best) else best, versions)


def best_first(found: list[Version[T]]) -> list[Version[T]]:
    """Keeps the order of different transcripts, and puts the best version of each ahead of its others."""
    bests = (best_of([other for other in found if other is each or other.is_version_of(each)]) for each in found)
    return list(dict.fromkeys([*bests, *found]))
