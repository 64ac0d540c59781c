"""Finds who speaks when (diarisation): cuts words into phrases, embeds each one's voice, and clusters those."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.media.audio import SAMPLE_RATE
from analysis.pretrained.voice_encoder import embed_voices, l2_normalise
from analysis.text.sentences import sentences
from analysis.timeline import Progress, Seconds, Span, Transcript, Turn, Word, no_progress, starting_in
from analysis.viterbi import viterbi_path

MAX_PHRASE_SECONDS = 3.2  # two of the encoder's windows
MAX_PHRASE_PAUSE_SECONDS = 0.5  # a longer one always ends a phrase

# These were chosen on the tuning voices of benchmarks/speakers.py.
NOISE_SECONDS = 0.6  # an embedding of this much speech is half noise
SAME_SPEAKER_SIMILARITY = 0.90  # from which two clusters are one speaker
SINGLETON_SIMILARITY = 0.84  # credited to a phrase that is its cluster's only one
LOG_ODDS_SCALE = 24.0  # log odds that a second of speech gains for a whole unit of similarity
CHANGE_COST_AT_SENTENCE = 1.0  # log odds
CHANGE_COST_IN_SENTENCE = 4.0  # log odds
MIN_SEED_SECONDS = 1.2  # a shorter phrase can join a cluster, but not start one
BLOCK_PHRASES = 500  # some 20 minutes; clustering block by block keeps the work linear

Labels = NDArray[np.intp]
Floats = NDArray[np.float64]

BATCH_PHRASES = 32
MAX_TURN_PAUSE_SECONDS = 1.5


class SpeechPhrase(NamedTuple):
    """A phrase is short enough to be in one voice, and long enough to tell which."""

    start: Seconds
    end: Seconds
    opens_sentence: bool


def split_into_phrases(words: Sequence[Word], gaps: Sequence[Span] = ()) -> list[SpeechPhrase]:
    """Returns phrases in order and without overlap. `gaps` is speech for which there are no words."""
    unrecognised = [
        Word("-", *piece)
        for gap in gaps
        for piece in pairwise(np.linspace(*gap, ceil(gap.end - gap.start) + 1).tolist())
    ]
    spoken = sorted([*words, *unrecognised], key=lambda word: word.start)
    phrases: list[SpeechPhrase] = []
    for sentence in sentences(Transcript(spoken)):
        for number, run in enumerate(_split_sentence(sentence)):
            start = max(run[0].start, phrases[-1].end if phrases else 0.0)
            if run[-1].end > start:
                phrases.append(SpeechPhrase(start, run[-1].end, number == 0))
    return phrases


def _split_sentence(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Splits at the longest pause, or else near the middle, until the parts are short."""
    start, end = words[0].start, words[-1].end
    pauses = [after.start - before.end for before, after in pairwise(words)]
    if not pauses or (end - start <= MAX_PHRASE_SECONDS and max(pauses) <= MAX_PHRASE_PAUSE_SECONDS):
        return [words]

    def score(at: int) -> float:
        shorter_side = min(words[at - 1].end - start, end - words[at].start)
        return pauses[at - 1] + 0.1 * words[at - 1].text.endswith(",") + 0.2 * min(shorter_side, MAX_PHRASE_SECONDS / 2)

    cut = max(range(1, len(words)), key=score)
    return _split_sentence(words[:cut]) + _split_sentence(words[cut:])


def cluster_speakers(phrases: Sequence[SpeechPhrase], embeddings: NDArray[np.float32]) -> list[int]:
    """Returns a speaker label for each phrase, without being told how many speakers there are."""
    seconds = np.array([phrase.end - phrase.start for phrase in phrases])
    weighted = embeddings * seconds[:, None]
    costs = np.array([CHANGE_COST_AT_SENTENCE, *(_cost_of_change(*pair) for pair in pairwise(phrases))])
    labels = np.zeros(len(phrases), np.intp)
    for block in np.array_split(np.arange(len(phrases)), -(-len(phrases) // BLOCK_PHRASES)):
        labels[block] = labels.max() + bool(block[0]) + _cluster_block(weighted[block], seconds[block], costs[block])
    return _merge_clusters(labels, weighted, seconds).tolist()


def _cost_of_change(before: SpeechPhrase, phrase: SpeechPhrase) -> float:
    cost = CHANGE_COST_AT_SENTENCE if phrase.opens_sentence else CHANGE_COST_IN_SENTENCE
    return cost / (1 + phrase.start - before.end)


def _cluster_block(weighted: Floats, seconds: Floats, costs: Floats) -> Labels:
    """Clusters the longer phrases, then refines all labels by Viterbi resegmentation."""
    long = seconds >= min(MIN_SEED_SECONDS, seconds.max())
    labels = _agglomerate(weighted[long], seconds[long])
    labels = _renumbered(viterbi_path(LOG_ODDS_SCALE * weighted @ l2_normalise(_sums(labels, weighted[long])).T, costs))
    for _ in range(2):
        scores = LOG_ODDS_SCALE * seconds[:, None] * _leave_one_out_similarity(labels, weighted, seconds)
        labels = _merge_clusters(_renumbered(viterbi_path(scores, costs)), weighted, seconds)
    return labels


def _leave_one_out_similarity(labels: Labels, weighted: Floats, seconds: Floats) -> Floats:
    """Returns each phrase's similarity to each cluster, with the phrase itself left out.

    Otherwise any odd phrase would stay a speaker of its own.
    """
    sums, totals, embeddings = _sums(labels, weighted), _sums(labels, seconds), l2_normalise(weighted)
    similarity = embeddings @ _centroids(sums, totals).T
    rest = totals[labels] - seconds
    own = (embeddings * _centroids(sums[labels] - weighted, rest)).sum(axis=1)
    alone = SINGLETON_SIMILARITY / np.sqrt(1 + NOISE_SECONDS / seconds)
    similarity[np.arange(len(labels)), labels] = np.where(rest >= MIN_SEED_SECONDS, own, alone)
    return similarity


def _merge_clusters(labels: Labels, weighted: Floats, seconds: Floats) -> Labels:
    return _agglomerate(_sums(labels, weighted), _sums(labels, seconds))[labels]


def _sums(labels: Labels, values: Floats) -> Floats:
    sums = np.zeros((labels.max() + 1, *values.shape[1:]))
    np.add.at(sums, labels, values)
    return sums


def _renumbered(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]


def _agglomerate(sums: Floats, seconds: Floats) -> Labels:
    """Merges the two most similar clusters until none are alike (agglomerative clustering)."""
    sums, seconds = sums.copy(), seconds.copy()
    labels = np.arange(len(sums))
    centres = _centroids(sums, seconds)
    similarity = centres @ centres.T
    np.fill_diagonal(similarity, 0)
    nearest = similarity.max(axis=1)
    while nearest.max() >= SAME_SPEAKER_SIMILARITY:
        kept = nearest.argmax()
        gone = similarity[kept].argmax()
        stale = np.maximum(similarity[kept], similarity[gone]) >= nearest
        labels[labels == gone] = kept
        sums[kept] += sums[gone]
        seconds[kept] += seconds[gone]
        centres[kept], centres[gone] = _centroids(sums[kept], seconds[kept]), 0
        similarity[kept] = similarity[:, kept] = centres @ centres[kept]
        similarity[gone] = similarity[:, gone] = similarity[kept, kept] = 0
        stale[[kept, gone]] = True
        nearest = np.maximum(nearest, similarity[kept])
        nearest[stale] = similarity[stale].max(axis=1)
    return _renumbered(labels)


def _centroids(sums: Floats, seconds: Floats) -> Floats:
    """Returns centroids, scaled up because noise lowers the cosine of clusters that hold little speech."""
    return l2_normalise(sums) * np.sqrt(1 + NOISE_SECONDS / np.maximum(seconds, MIN_SEED_SECONDS))[..., None]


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
    return round(at * SAMPLE_RATE)
