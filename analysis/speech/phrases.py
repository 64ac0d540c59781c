"""Cuts speech into phrases: short enough to be in one voice, and long enough to tell which."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples
from analysis.pretrained.speaker_segmenter import FIRST_FRAME_SAMPLE, FRAME_SAMPLES, WINDOW_SAMPLES, voice_activity
from analysis.pretrained.voice_encoder import l2_normalise
from analysis.text.sentences import sentences
from analysis.timeline import Seconds, Span, Transcript, Word

MAX_PHRASE_SECONDS = 3.2  # two of the encoder's windows
MAX_PHRASE_PAUSE_SECONDS = 0.5  # a longer one always ends a phrase
MAX_SECTION_SECONDS = 240.0  # of sound that is held at a time
MARGIN_SECONDS = 5.0  # speech is looked for this far from the nearest word
STEP_SAMPLES = 9 * SAMPLE_RATE  # at most, between the segmenter's windows, so that each word has a neighbour in one

# These were chosen on the tuning split of benchmarks/speakers.py.
SAME_VOICE_COSINE = 0.9  # between the segmenter's votes for two words, below which a phrase is cut between them
FULL_VOTE_SECONDS = 0.2  # of speech in a word
MIN_VOTE_SECONDS = 0.05  # with less, the segmenter has no opinion of a word
MIN_UNHEARD_SECONDS = 0.3  # of speech between words, from which it counts as speech that the recogniser missed

_FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
_UNHEARD = "-"  # stands for half a second of speech without words


class SpeechPhrase(NamedTuple):
    start: Seconds
    end: Seconds
    opens_sentence: bool
    has_words: bool = True


class _Activity:
    """What the segmenter hears in a section of sound."""

    def __init__(self, sound: Samples, start: Seconds) -> None:
        sound = np.pad(sound, (0, max(WINDOW_SAMPLES - len(sound), 0)))
        last = len(sound) - WINDOW_SAMPLES
        firsts = np.linspace(0, last, ceil(last / STEP_SAMPLES) + 1, dtype=int)
        self._voices = voice_activity([sound[first : first + WINDOW_SAMPLES] for first in firsts])
        self._offsets = np.round(firsts / FRAME_SAMPLES).astype(int)
        self._start = start + FIRST_FRAME_SAMPLE / SAMPLE_RATE

    def _frames(self, words: Sequence[Word]) -> NDArray[np.intp]:
        """Returns each word's first frame, and that after its last."""
        times = np.array([(word.start, word.end) for word in words]).reshape(-1, 2)
        return np.maximum(np.round((times - self._start) / _FRAME_SECONDS), 0).astype(np.intp)

    def speech_between(self, words: Sequence[Word]) -> list[Span]:
        length = self._voices.shape[1]
        votes, trust = np.zeros(self._offsets[-1] + length), np.hanning(length)  # it hears best in a window's middle
        for offset, voices in zip(self._offsets, self._voices, strict=True):
            votes[offset : offset + length] += trust * (np.minimum(voices.sum(axis=1), 1) - 0.5)
        for first, last in self._frames(words):
            votes[first:last] = 0
        edges = np.flatnonzero(np.diff(votes > 0, prepend=False, append=False)) * _FRAME_SECONDS + self._start
        return [Span(start, end) for start, end in edges.reshape(-1, 2).tolist() if end - start > MIN_UNHEARD_SECONDS]

    def changes(self, words: Sequence[Word]) -> list[Word]:
        """Returns the words that are in another voice than the word before."""
        sums = np.pad(self._voices.cumsum(axis=1), ((0, 0), (1, 0), (0, 0))) * _FRAME_SECONDS
        frames = np.clip(self._frames(words) - self._offsets[:, None, None], 0, sums.shape[1] - 1)
        at_edges = sums[np.arange(len(sums))[:, None, None], frames]
        votes = at_edges[:, :, 1] - at_edges[:, :, 0]  # by window, word and voice
        spoken, voices = np.minimum(votes.sum(axis=2), FULL_VOTE_SECONDS), l2_normalise(votes)
        weights, cosines = np.minimum(spoken[:, 1:], spoken[:, :-1]), (voices[:, 1:] * voices[:, :-1]).sum(axis=2)
        differs = (weights * (cosines - SAME_VOICE_COSINE)).sum(axis=0) < 0
        return [words[at + 1] for at in np.flatnonzero(differs & (weights.sum(axis=0) > MIN_VOTE_SECONDS)).tolist()]


def phrases_with_sound(
    chunks: Iterable[Samples], words: Sequence[Word], gaps: Sequence[Span] = ()
) -> Iterator[tuple[SpeechPhrase, Samples]]:
    """Yields phrases in order and without overlap. `gaps` is speech for which there are no words."""
    sections, latest = list(_sections(_with_unheard(words, gaps))), 0.0
    for (span, own), sound in zip(sections, clips_of(iter(chunks), [span for span, _ in sections]), strict=True):
        activity = _Activity(sound, span.start)
        unheard = [gap for gap in activity.speech_between(own) if gap.start < span.end]
        spoken = _with_unheard(own, unheard)
        for phrase in split_into_phrases(spoken, activity.changes(spoken)):
            if phrase.end > (start := max(phrase.start, latest)):
                first, last = (max(_sample(at - span.start), 0) for at in (start, phrase.end))
                latest = phrase.end
                yield phrase._replace(start=start), sound[first:last]


def _with_unheard(words: Sequence[Word], gaps: Sequence[Span]) -> list[Word]:
    edges = (np.linspace(*gap, ceil(2 * (gap.end - gap.start)) + 1).round(3).tolist() for gap in gaps)
    unheard = (Word(_UNHEARD, *piece) for own in edges for piece in pairwise(own))
    return sorted([*words, *unheard], key=lambda word: word.start)


def _sections(words: Sequence[Word]) -> Iterator[tuple[Span, Sequence[Word]]]:
    """Leaves out the long stretches in which nothing is said, since listening to them costs time."""
    first, reached = 0, 0.0
    for at, word in enumerate(words):
        following = words[at + 1].start if at + 1 < len(words) else inf
        if following - word.end > 2 * MARGIN_SECONDS or following - words[first].start > MAX_SECTION_SECONDS:
            start = max(words[first].start - MARGIN_SECONDS, reached)
            reached = max(min(word.end + MARGIN_SECONDS, following), start)
            yield Span(start, reached), words[first : at + 1]
            first = at + 1


def split_into_phrases(words: Sequence[Word], changes: Iterable[Word] = ()) -> Iterator[SpeechPhrase]:
    """A phrase starts at each sentence, and at each of `changes`."""
    changed = set(changes)
    for sentence in sentences(Transcript(list(words))):
        cuts = [0, *(at for at, word in enumerate(sentence) if at and word in changed), len(sentence)]
        runs = (run for first, last in pairwise(cuts) for run in _split_run(sentence[first:last]))
        for number, run in enumerate(runs):
            yield SpeechPhrase(run[0].start, run[-1].end, number == 0, any(word.text != _UNHEARD for word in run))


def _split_run(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Splits at the longest pause, or else near the middle, until the parts are short."""
    start, end = words[0].start, words[-1].end
    pauses = [after.start - before.end for before, after in pairwise(words)]
    if not pauses or (end - start <= MAX_PHRASE_SECONDS and max(pauses) <= MAX_PHRASE_PAUSE_SECONDS):
        return [words]

    def score(at: int) -> float:
        shorter_side = min(words[at - 1].end - start, end - words[at].start)
        return pauses[at - 1] + 0.1 * words[at - 1].text.endswith(",") + 0.2 * min(shorter_side, MAX_PHRASE_SECONDS / 2)

    cut = max(range(1, len(words)), key=score)
    return _split_run(words[:cut]) + _split_run(words[cut:])


def clips_of(chunks: Iterator[Samples], spans: Sequence[Span]) -> Iterator[Samples]:
    """Yields the sound of each span, holding no more of the recording than that and a chunk."""
    held, held_to = [np.zeros(0, np.float32)], 0
    for span in spans:
        first, last = _sample(span.start), _sample(span.end)
        while held_to < last and (chunk := next(chunks, None)) is not None:
            held, held_to = [*held, chunk] if held_to > first else [chunk], held_to + len(chunk)
        sound = np.concatenate(held)
        first, last = (max(at - (held_to - len(sound)), 0) for at in (first, last))
        held = [sound[last:]]
        yield sound[first:last]


def _sample(at: Seconds) -> int:
    return round(at * SAMPLE_RATE)
