"""Measures lexical and semantic cohesion across each gap between sentences, as TextTiling does.

The features are cosines between the windows on the two sides of a gap, and the depth of their dips.
"""

from collections import Counter
from collections.abc import Iterator
from math import fsum, log

import numpy as np
from numpy.typing import NDArray

from analysis.stories.sentence_table import Floats, SentenceTable, sliding_windows
from analysis.text.tokenisation import stem, stop_words

REACH_SENTENCES = 24  # on each side of a gap
# Each window has so many sentences before a gap, and so many after it.
WINDOWS = ((1, 1), (2, 2), (3, 3), (5, 5), (10, 10), (24, 24), (4, 1), (12, 1), (1, 4), (1, 12), (10, 3), (3, 10))


def topic_vectors(sentences: SentenceTable, mean_embedding: NDArray[np.float32], chats: Floats) -> NDArray[np.float32]:
    """Returns each sentence's embedding less the mean of broadcast sentences, shortened if it says little."""
    weights = np.sqrt(np.minimum(sentences.lengths, 16) / 16 * (1 - 0.8 * chats))
    return ((sentences.embeddings - mean_embedding) * weights[:, None]).astype(np.float32)


def semantic_features(sentences: SentenceTable, vectors: NDArray[np.float32]) -> Iterator[Floats]:
    return _similarity_features(
        [np.einsum("ij,ij->i", vectors[: len(sentences) - lag], vectors[lag:]) for lag in _lags(sentences)]
    )


def lexical_features(sentences: SentenceTable) -> Iterator[Floats]:
    """Yields the similarity features of the sentences' stems, weighted by IDF."""
    stopped = stop_words(sentences.language)
    terms = [{stem(word, sentences.language) for word in words if word not in stopped} for words in sentences.tokens]
    counts = Counter(term for sentence in terms for term in sentence)
    # In a short recording every word is frequent, so IDF is taken as if there were 200 sentences more.
    weights = {term: log((len(sentences) + 200) / count) ** 2 for term, count in counts.items()}

    def products(lag: int) -> Floats:
        shared = (one & other for one, other in zip(terms, terms[lag:], strict=False))
        return np.array([fsum(weights[term] for term in both) if both else 0.0 for both in shared])

    return _similarity_features(list(map(products, _lags(sentences))))


def _lags(sentences: SentenceTable) -> range:
    return range(min(2 * REACH_SENTENCES, len(sentences)))


def _similarity_features(products: list[Floats]) -> Iterator[Floats]:
    """Yields features with a value for each gap. Gap `i` lies before sentence `i`.

    `products[lag][i]` is the dot product of sentences `i` and `i + lag`.
    """
    count = len(products[0])
    band = np.zeros((2 * REACH_SENTENCES, count + 2 * REACH_SENTENCES))
    for lag, row in enumerate(products):
        band[lag, REACH_SENTENCES : REACH_SENTENCES + len(row)] = row
    running = np.pad(band.cumsum(axis=1), ((0, 0), (1, 0)))

    def total(lag: int, first: int, last: int) -> Floats:
        """Sums the products at a lag over the sentences from `first` up to `last`, counted from each gap."""
        return running[lag, REACH_SENTENCES + last :][:count] - running[lag, REACH_SENTENCES + first :][:count]

    def squared_length(first: int, last: int) -> Floats:
        return total(0, first, last) + 2 * sum(total(lag, first, last - lag) for lag in range(1, last - first))

    for before, after in WINDOWS:
        across = sum(total(lag, max(-before, -lag), min(0, after - lag)) for lag in range(1, before + after))
        cosine = across / np.sqrt(np.maximum(squared_length(-before, 0) * squared_length(0, after), 1e-6))
        cosine[0] = cosine[min(1, count - 1)]
        yield cosine
        if before == after > 1:
            yield cosine - sliding_windows(cosine, 7).min(axis=1)
            yield cosine - sliding_windows(cosine, 11).mean(axis=1)
            yield cosine - sliding_windows(cosine, 2 * before + 1).max(axis=1)

    # The rest are the closest ties that a sentence near the gap has to the other side, and to its own.
    norms = np.sqrt(np.maximum(band[0], 1e-6))
    cosines = np.array([band[lag] / (norms * np.roll(norms, -lag)) for lag in range(13)])

    def closest(pairs: Iterator[tuple[int, int]]) -> Floats:
        return np.max([cosines[second - first, REACH_SENTENCES + first :][:count] for first, second in pairs], axis=0)

    for sentence in (0, 1):
        back = closest((other, sentence) for other in range(-8, 0))
        ahead = closest((sentence, other) for other in range(sentence + 1, 8))
        yield from (back, ahead, ahead - back)
    for sentence in (-1, -2):
        back = closest((other, sentence) for other in range(-8, sentence))
        ahead = closest((sentence, other) for other in range(8))
        yield from (back, ahead, ahead - back)
    yield closest((first, second) for first in range(-3, 0) for second in range(3))
