"""Groups the voiceprints of a recording's phrases by speaker, without being told how many there are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.pretrained.voice_encoder import unit
from analysis.speech.speakers.phrases import Phrase
from analysis.viterbi import likeliest_path

# Chosen on the tuning voices of benchmarks/speakers.py.
NOISE = 0.6  # seconds: a voiceprint from this much speech is half noise
SAME_VOICE = 0.90  # likeness from which two groups are one speaker
LONE_VOICE = 0.84  # likeness credited to a phrase that is its group's only one
SHARPNESS = 24.0  # log odds that a second of speech gains for a whole unit of likeness
CHANGE_AT_SENTENCE, CHANGE_IN_SENTENCE = 1.0, 4.0  # in log odds
SHORTEST = 1.2  # seconds: a shorter phrase can join a speaker, but not found one
BLOCK = 500  # phrases, some 20 minutes; grouping block by block keeps the work linear

Labels = NDArray[np.intp]
Floats = NDArray[np.float64]


def speakers_of(phrases: Sequence[Phrase], prints: NDArray[np.float32]) -> list[int]:
    """A label for each phrase, the same for phrases in the same voice."""
    seconds = np.array([phrase.end - phrase.start for phrase in phrases])
    weighted = prints * seconds[:, None]
    costs = np.array([CHANGE_AT_SENTENCE, *(_cost_of_change(*pair) for pair in pairwise(phrases))])
    labels = np.zeros(len(phrases), np.intp)
    for block in np.array_split(np.arange(len(phrases)), -(-len(phrases) // BLOCK)):
        labels[block] = labels.max() + bool(block[0]) + _within_block(weighted[block], seconds[block], costs[block])
    return _regrouped(labels, weighted, seconds).tolist()


def _cost_of_change(before: Phrase, phrase: Phrase) -> float:
    cost = CHANGE_AT_SENTENCE if phrase.opens_sentence else CHANGE_IN_SENTENCE
    return cost / (1 + phrase.start - before.end)


def _within_block(weighted: Floats, seconds: Floats, costs: Floats) -> Labels:
    long = seconds >= min(SHORTEST, seconds.max())
    labels = _agglomerate(weighted[long], seconds[long])
    labels = _renumbered(likeliest_path(SHARPNESS * weighted @ unit(_sums(labels, weighted[long])).T, costs))
    for _ in range(2):
        scores = SHARPNESS * seconds[:, None] * _likeness_to_others(labels, weighted, seconds)
        labels = _regrouped(_renumbered(likeliest_path(scores, costs)), weighted, seconds)
    return labels


def _likeness_to_others(labels: Labels, weighted: Floats, seconds: Floats) -> Floats:
    """Of each phrase to each group, itself left out: otherwise any odd phrase would stay a speaker of its own."""
    sums, totals, prints = _sums(labels, weighted), _sums(labels, seconds), unit(weighted)
    likeness = prints @ _denoised(sums, totals).T
    rest = totals[labels] - seconds
    own = (prints * _denoised(sums[labels] - weighted, rest)).sum(axis=1)
    alone = LONE_VOICE / np.sqrt(1 + NOISE / seconds)
    likeness[np.arange(len(labels)), labels] = np.where(rest >= SHORTEST, own, alone)
    return likeness


def _regrouped(labels: Labels, weighted: Floats, seconds: Floats) -> Labels:
    return _agglomerate(_sums(labels, weighted), _sums(labels, seconds))[labels]


def _sums(labels: Labels, values: Floats) -> Floats:
    sums = np.zeros((labels.max() + 1, *values.shape[1:]))
    np.add.at(sums, labels, values)
    return sums


def _renumbered(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]


def _agglomerate(sums: Floats, seconds: Floats) -> Labels:
    """Joins the two likest groups until none are alike."""
    sums, seconds = sums.copy(), seconds.copy()
    labels = np.arange(len(sums))
    centres = _denoised(sums, seconds)
    likeness = centres @ centres.T
    np.fill_diagonal(likeness, 0)
    nearest = likeness.max(axis=1)
    while nearest.max() >= SAME_VOICE:
        kept = nearest.argmax()
        gone = likeness[kept].argmax()
        stale = np.maximum(likeness[kept], likeness[gone]) >= nearest
        labels[labels == gone] = kept
        sums[kept] += sums[gone]
        seconds[kept] += seconds[gone]
        centres[kept], centres[gone] = _denoised(sums[kept], seconds[kept]), 0
        likeness[kept] = likeness[:, kept] = centres @ centres[kept]
        likeness[gone] = likeness[:, gone] = likeness[kept, kept] = 0
        stale[[kept, gone]] = True
        nearest = np.maximum(nearest, likeness[kept])
        nearest[stale] = likeness[stale].max(axis=1)
    return _renumbered(labels)


def _denoised(sums: Floats, seconds: Floats) -> Floats:
    """Noise lowers the cosine of groups that hold little speech. These vectors' products make up for that."""
    return unit(sums) * np.sqrt(1 + NOISE / np.maximum(seconds, SHORTEST))[..., None]
