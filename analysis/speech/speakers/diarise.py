"""Who speaks when: cuts the words into phrases, takes a voiceprint of each, and groups the voiceprints."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from analysis.media.sound import RATE
from analysis.pretrained.voice_encoder import embed_voices
from analysis.speech.speakers.clustering import speakers_of
from analysis.speech.speakers.phrases import Phrase, phrases_of
from analysis.timeline import Progress, Seconds, Span, Turn, Word, no_progress, starting_in

BATCH = 32  # phrases
LONGEST_PAUSE_IN_TURN = 1.5  # seconds


def diarise(
    chunks: Iterable[NDArray[np.float32]],
    words: Sequence[Word],
    progress: Progress = no_progress,
    gaps: Sequence[Span] = (),
) -> list[Turn]:
    """Turns in order, which never overlap and never split a word.

    `chunks` is the sound from second 0, at 16 kHz. `gaps` is speech that was not recognised, which has a speaker too.
    """
    phrases = phrases_of(words, gaps)
    if not phrases:
        return []
    labelled = list(zip(phrases, speakers_of(phrases, voiceprints(chunks, phrases, progress)), strict=True))
    # A voice from which no word was ever recognised is most often music.
    heard = {label for phrase, label in labelled if starting_in(words, phrase.start, phrase.end)}
    return turns_of((phrase, label) for phrase, label in labelled if label in heard)


def voiceprints(
    chunks: Iterable[NDArray[np.float32]], phrases: Sequence[Phrase], progress: Progress = no_progress
) -> NDArray[np.float32]:
    clips, batches = _clips(iter(chunks), phrases), []
    while batch := list(islice(clips, BATCH)):
        batches.append(embed_voices(batch))
        progress(min(len(batches) * BATCH / len(phrases), 1.0))
    return np.concatenate(batches)


def turns_of(labelled: Iterable[tuple[Phrase, int]]) -> list[Turn]:
    numbers: dict[int, int] = {}
    turns: list[Turn] = []
    for phrase, label in labelled:
        speaker = numbers.setdefault(label, len(numbers) + 1)
        if turns and turns[-1].speaker == speaker and phrase.start - turns[-1].end <= LONGEST_PAUSE_IN_TURN:
            turns[-1] = turns[-1]._replace(end=phrase.end)
        else:
            turns.append(Turn(speaker, phrase.start, phrase.end))
    return turns


def _clips(chunks: Iterator[NDArray[np.float32]], phrases: Sequence[Phrase]) -> Iterator[NDArray[np.float32]]:
    """The sound of each phrase, holding no more of the recording than that and a chunk."""
    held, held_from = np.zeros(0, np.float32), 0
    for phrase in phrases:
        first, last = _sample(phrase.start), _sample(phrase.end)
        while held_from + len(held) < last and (chunk := next(chunks, None)) is not None:
            past = min(max(first - held_from, 0), len(held))
            held, held_from = np.concatenate([held[past:], chunk]), held_from + past
        yield held[max(first - held_from, 0) : max(last - held_from, 0)]


def _sample(at: Seconds) -> int:
    return round(at * RATE)
