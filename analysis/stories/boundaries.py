"""Turns each sentence's probability of opening a story into story boundaries."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.logistic import probability
from analysis.stories.roles import CERTAIN
from analysis.stories.sentence_table import SILENCE_SECONDS, Floats, SentenceTable, sliding_windows

# Chosen on the tuning programmes of benchmarks/stories.py.
MIN_START_PROBABILITY = 0.2  # from which a boundary is tried
MIN_STORY_SECONDS = 5.0
MIN_BOUNDARY_LOG_ODDS = -0.9
SIMILARITY_WEIGHT = -3.0  # log odds for each unit of the cosine between the pieces on the two sides
USUAL_SIMILARITY = 0.25  # the cosine that counts neither way
BREVITY_WEIGHT = 0.8  # log odds for each unit of the logarithm of the seconds that the piece before lasts
BRIEF_SECONDS = 40.0  # no longer piece counts as brief

MIN_SPLIT_PROBABILITY = 0.6  # a recording with no surer start than this is one story
MIN_STORY_WORDS = 8  # outside chat; less is a greeting or a jingle
MIN_CHAT_WORDS = 20  # less stays at the edge of a story


def choose_boundaries(
    sentences: SentenceTable, opens: Floats, topics: NDArray[np.float32], kinds: NDArray[np.intp], chats: Floats
) -> list[slice]:
    """Returns the sentences of each story.

    A captioner's mark in a story and a change in `kinds`, where 0 is a story, are boundaries whatever `opens` says.
    """
    fixed = sentences.marked("story") | (np.diff(kinds, prepend=0) != 0)
    fixed[0] = True
    free = (kinds == 0) & (sentences.starts < sentences.ends[-1] - MIN_STORY_SECONDS / 2) & np.isfinite(opens)
    for index in np.flatnonzero(fixed):
        free[_around(sentences, index)] = False
    probabilities = free * probability(opens)
    chosen = fixed.copy()
    if fixed.sum() > 1 or probabilities.max() >= MIN_SPLIT_PROBABILITY:
        for index in np.argsort(-probabilities)[: np.count_nonzero(probabilities >= MIN_START_PROBABILITY)]:
            if free[index]:
                chosen[index], free[_around(sentences, index)] = True, False
    log_odds = np.where(fixed, np.inf, opens)
    firsts = _prune_boundaries(sentences, np.flatnonzero(chosen), log_odds, topics)
    return _merge_fragments(sentences, firsts, opens + CERTAIN * (sentences.pauses > SILENCE_SECONDS), chats)


def _around(sentences: SentenceTable, index: np.intp) -> slice:
    return sentences.starting(sentences.starts[index] - MIN_STORY_SECONDS, sentences.starts[index] + MIN_STORY_SECONDS)


def _prune_boundaries(
    sentences: SentenceTable, firsts: NDArray[np.intp], log_odds: Floats, topics: NDArray[np.float32]
) -> list[int]:
    """Drops, weakest first, the doubtful boundaries that leave a brief piece or part two pieces on one subject."""
    # In a round of short items, a short one is nothing unusual.
    lengths = np.diff(sentences.starts[firsts], append=sentences.ends[-1])
    usual = np.clip(np.median(sliding_windows(lengths, 7), axis=1), MIN_STORY_SECONDS, BRIEF_SECONDS)
    while len(firsts) > 1:
        sums = np.add.reduceat(topics, firsts)
        norms = np.linalg.norm(sums[:-1], axis=1) * np.linalg.norm(sums[1:], axis=1)
        similarity = np.where(norms > 0, (sums[:-1] * sums[1:]).sum(axis=1) / np.maximum(norms, 1e-9), USUAL_SIMILARITY)
        brevity = np.log(np.clip(np.diff(sentences.starts[firsts]) / usual[:-1], 0.1, 1))
        scores = log_odds[firsts[1:]] + SIMILARITY_WEIGHT * (similarity - USUAL_SIMILARITY) + BREVITY_WEIGHT * brevity
        beside = np.pad(scores, 1, constant_values=np.inf)
        weak = (scores < MIN_BOUNDARY_LOG_ODDS) & (scores < beside[:-2]) & (scores <= beside[2:])
        if not weak.any():
            break
        firsts, usual = (each[np.append(True, ~weak)] for each in (firsts, usual))
    return firsts.tolist()


def _merge_fragments(sentences: SentenceTable, firsts: list[int], opens: Floats, chats: Floats) -> list[slice]:
    """Joins a greeting, a sign-off or any other fragment to the neighbour from which it is less clearly parted."""
    said, content = (np.append(0, words.cumsum()) for words in (sentences.lengths, sentences.lengths * (1 - chats)))
    parted = np.concatenate([[np.inf], opens[1:], [np.inf]])
    edges = [0]
    for last in [*firsts[1:], len(sentences)]:
        first = edges[-1]
        if content[last] - content[first] >= MIN_STORY_WORDS or said[last] - said[first] >= MIN_CHAT_WORDS:
            edges.append(last)
        elif parted[first] <= parted[last]:
            edges[max(len(edges) - 1, 1) :] = [last]
    return [slice(*pair) for pair in pairwise(edges)]
