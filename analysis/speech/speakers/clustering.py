"""Groups the voiceprints of a recording's phrases by speaker, without being told how many there are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.pretrained.voice_encoder import unit
from analysis.speech.speakers.phrases import SpeechPhrase
from analysis.viterbi import likeliest_path

# Chosen on the tuning voices of benchmarks/speakers.py.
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
    labels = _renumbered(likeliest_path(LOG_ODDS_SCALE * weighted @ unit(_sums(labels, weighted[long])).T, costs))
    for _ in range(2):
        scores = LOG_ODDS_SCALE * seconds[:, None] * _leave_one_out_similarity(labels, weighted, seconds)
        labels = _merge_clusters(_renumbered(likeliest_path(scores, costs)), weighted, seconds)
    return labels


def _leave_one_out_similarity(labels: Labels, weighted: Floats, seconds: Floats) -> Floats:
    """Returns each phrase's similarity to each cluster, with the phrase itself left out.

    Otherwise any odd phrase would stay a speaker of its own.
    """
    sums, totals, embeddings = _sums(labels, weighted), _sums(labels, seconds), unit(weighted)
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
    return unit(sums) * np.sqrt(1 + NOISE_SECONDS / np.maximum(seconds, MIN_SEED_SECONDS))[..., None]
