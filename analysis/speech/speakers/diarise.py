"""Speaker diarisation: cuts the words into phrases, embeds each phrase's voice, and clusters the embeddings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from analysis.media.sound import RATE
from analysis.pretrained.voice_encoder import embed_voices
from analysis.speech.speakers.clustering import cluster_speakers
from analysis.speech.speakers.phrases import SpeechPhrase, split_into_phrases
from analysis.timeline import Progress, Seconds, Span, Turn, Word, no_progress, starting_in

BATCH_PHRASES = 32
MAX_TURN_PAUSE_SECONDS = 1.5


def diarise(
    chunks: Iterable[NDArray[np.float32]],
    words: Sequence[Word],
    progress: Progress = no_progress,
    gaps: Sequence[Span] = (),
) -> list[Turn]:
    """Returns speaker turns in order, which never overlap and never split a word.

    `chunks` is the sound from second 0, at 16 kHz. `gaps` is speech that was not recognised, which has a speaker too.
    """
    phrases = split_into_phrases(words, gaps)
    if not phrases:
        return []
    labelled = list(zip(phrases, cluster_speakers(phrases, speaker_embeddings(chunks, phrases, progress)), strict=True))
    # A voice from which no word was ever recognised is most often music.
    with_words = {label for phrase, label in labelled if starting_in(words, phrase.start, phrase.end)}
    return turns_of((phrase, label) for phrase, label in labelled if label in with_words)


def speaker_embeddings(
    chunks: Iterable[NDArray[np.float32]], phrases: Sequence[SpeechPhrase], progress: Progress = no_progress
) -> NDArray[np.float32]:
    clips, batches = _clips(iter(chunks), phrases), []
    while batch := list(islice(clips, BATCH_PHRASES)):
        batches.append(embed_voices(batch))
        progress(min(len(batches) * BATCH_PHRASES / len(phrases), 1.0))
    return np.concatenate(batches)


def turns_of(labelled: Iterable[tuple[SpeechPhrase, int]]) -> list[Turn]:
    numbers: dict[int, int] = {}
    turns: list[Turn] = []
    for phrase, label in labelled:
        speaker = numbers.setdefault(label, len(numbers) + 1)
        if turns and turns[-1].speaker == speaker and phrase.start - turns[-1].end <= MAX_TURN_PAUSE_SECONDS:
            turns[-1] = turns[-1]._replace(end=phrase.end)
        else:
            turns.append(Turn(speaker, phrase.start, phrase.end))
    return turns


def _clips(chunks: Iterator[NDArray[np.float32]], phrases: Sequence[SpeechPhrase]) -> Iterator[NDArray[np.float32]]:
    """Yields the sound of each phrase, holding no more of the recording than that and a chunk."""
    held, held_from = np.zeros(0, np.float32), 0
    for phrase in phrases:
        first, last = _sample(phrase.start), _sample(phrase.end)
        while held_from + len(held) < last and (chunk := next(chunks, None)) is not None:
            past = min(max(first - held_from, 0), len(held))
            held, held_from = np.concatenate([held[past:], chunk]), held_from + past
        yield held[max(first - held_from, 0) : max(last - held_from, 0)]


def _sample(at: Seconds) -> int:
    return round(at * RATE)
