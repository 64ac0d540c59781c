"""Scores each sentence from the words alone: that a story starts there, and that it belongs to an advert.

Gradient-boosted trees and a logistic regression weigh the probes' scores with cohesion and timing.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.stories import cohesion, probes
from analysis.stories.sentence_table import SILENCE_SECONDS, Floats, SentenceTable

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")  # written by benchmarks/training/stories.py
SegmenterWeights = Mapping[str, NDArray[Any]]
ProbeScores = Mapping[str, Floats]
MISSING_FEATURE = -1.0
TREE_NODE = np.dtype([("feature", "<i2"), ("threshold", "<f4"), ("left", "<i2"), ("right", "<i2"), ("value", "<f4")])
"""Boosted trees are stored as a table of these, with a row for each tree. A leaf leads to itself."""
ROWS_AT_ONCE = 2000


class TextScores(NamedTuple):
    """Each array has a row for each sentence."""

    opens: Floats  # log odds
    advert: Floats  # log odds
    topics: NDArray[np.float32]  # zeros where the language cannot be read


@cache
def shipped_weights() -> SegmenterWeights:
    with np.load(WEIGHTS_FILE) as file:
        return dict(file)


def score_text(sentences: SentenceTable, weights: SegmenterWeights) -> TextScores:
    shared = language_free_features(sentences)
    if sentences.language != "en":
        opens = _ensemble_log_odds(shared, weights, "starts in any language")
        return TextScores(opens, np.full(len(sentences), -np.inf), np.zeros((len(sentences), 1), np.float32))
    topics = cohesion.topic_vectors(sentences, weights["common"])
    probed = probes.probe_scores(sentences, weights["probes"])
    timing = timing_features(sentences, sentences.approximate)
    of_starts = np.hstack([shared, start_features(sentences, probed, topics), timing])
    of_adverts = np.hstack(
        [advert_features(sentences, probed), timing, run_features(sentences, probed, sentences.approximate)]
    )
    return TextScores(
        _ensemble_log_odds(of_starts, weights, "starts"), _ensemble_log_odds(of_adverts, weights, "adverts"), topics
    )


def _ensemble_log_odds(features: Floats, weights: SegmenterWeights, task: str) -> Floats:
    """Returns the mean log odds of the trees and the linear model.

    With so few programmes to learn from, they err differently, and their mean beats both.
    """
    linear = weights[f"{task}, line"]
    return (boosted_trees_log_odds(weights[f"{task}, trees"], features) + features @ linear[:-1] + linear[-1]) / 2


def language_free_features(sentences: SentenceTable) -> Floats:
    lengths = (_shifted(sentences.lengths, offset, 12) for offset in range(-2, 2))
    return _feature_matrix([*cohesion.lexical_features(sentences), *lengths])


def start_features(sentences: SentenceTable, probed: ProbeScores, topics: NDArray[np.float32]) -> Floats:
    def near(probe: str, offsets: Iterable[int]) -> list[Floats]:
        return [_shifted(probed[probe], offset, -4) for offset in offsets]

    (opens,), (closes,) = near("opens", [0]), near("closes", [-1])
    both = opens + closes + 0.5 * (near("second", [1])[0] + near("last but one", [-2])[0])
    rivals = [_shifted(both, offset, -12) for offset in (-3, -2, -1, 1, 2, 3)]
    return _feature_matrix(
        [
            *cohesion.semantic_features(sentences, topics),
            *(both, opens + closes, both - np.max(rivals, axis=0), *rivals[1:-1]),
            *near("opens", (-2, -1, 0, 1)),
            *near("closes", (-2, -1, 0, 1)),
            *near("second", (0, 1)),
            *near("last but one", (-2, -1)),
            *near("new speaker", (-1, 0, 1)),
            *near("ends turn", (-2, -1, 0)),
            *near("lead", (-1, 0, 1)),
            *near("advert", (-1, 0)),
            *(_shifted(cued, offset, 0) for cued in sentences.cues.values() for offset in (-1, 0, 1)),
            *(_window_mean(cued, sentences, *side) for cued in sentences.cues.values() for side in ((-3, -1), (2, 5))),
            *(_shifted(sentences.formulas, offset, 0) for offset in (-2, -1, 0, 1)),
            *(
                _window_mean(probed[probe], sentences, *side)
                for probe in ("advert", "lead")
                for side in ((-5, 0), (0, 5))
            ),
            *(_window_mean(probed[probe], sentences, -12, 12) for probe in ("opens", "lead", "new speaker")),
        ]
    )


def advert_features(sentences: SentenceTable, probed: ProbeScores) -> Floats:
    advert = probed["advert"]
    windows = [(-2, 0), (1, 3), (-5, 0), (1, 6), (-12, 0), (1, 13), (-2, 3), (-5, 6), (-12, 13)]
    return _feature_matrix(
        [
            *(_shifted(advert, offset, -4) for offset in (-1, 0, 1)),
            *(_window_mean(advert, sentences, *window) for window in windows),
            *(_window_mean(np.maximum(advert + 1, 0), sentences, *window) for window in windows[2:]),
            *(
                _window_mean(probed[probe], sentences, *side)
                for probe in ("opens", "closes")
                for side in ((-3, 0), (0, 1))
            ),
            *(_window_mean(sentences.cues[cue], sentences, -4, 1) for cue in ("teases", "leaves", "welcomes")),
            *(_window_mean(sentences.cues[cue], sentences, 1, 5) for cue in ("teases", "leaves", "welcomes")),
            sentences.lengths,
        ]
    )


def timing_features(sentences: SentenceTable, captions: bool) -> Floats:
    """Describes the rhythm of captions, which stop for most adverts. That of speech is weighed in `signs`."""
    silences = np.flatnonzero(sentences.pauses > SILENCE_SECONDS)
    place = np.searchsorted(silences, np.arange(len(sentences)), side="right")
    since = sentences.starts - np.append(-1e4, sentences.starts[silences])[place]
    until = np.append(sentences.starts[silences] - sentences.pauses[silences], np.inf)[place] - sentences.ends
    paces = np.clip((sentences.ends - sentences.starts) / sentences.lengths, 0, 2)
    table = _feature_matrix(
        [
            *(_shifted(sentences.pauses, offset, 0) for offset in (-1, 0, 1)),
            *(_shifted(paces, offset, 0.35) for offset in (-1, 0)),
            np.clip(since, 0, 300),
            np.clip(until, 0, 300),
            _window_mean(paces, sentences, -4, 5),
        ]
    )
    return np.log1p(table) if captions else np.full_like(table, MISSING_FEATURE)


def run_features(sentences: SentenceTable, probed: ProbeScores, captions: bool) -> Floats:
    """Describes how each sentence's run of captions, between two silences, starts, goes on and ends."""
    runs = sentences.runs(SILENCE_SECONDS)
    first, last = np.searchsorted(runs, runs), np.searchsorted(runs, runs, "right")
    here = np.arange(len(sentences))

    def mean(values: NDArray[Any], before: NDArray[np.intp], after: NDArray[np.intp]) -> Floats:
        return _window_mean(values, sentences, np.maximum(before, first) - here, np.minimum(after, last) - here)

    spans = [(first, last), (here - 8, here + 1), (here, here + 9), (here - 25, here + 26)]
    table = _feature_matrix(
        [
            *(mean(probed["advert"], *span) for span in spans),
            *(mean(sentences.cues["teases"] | sentences.cues["leaves"], *span) for span in spans[1:3]),
            np.log1p(np.minimum(here - first, 60)),
            np.log1p(np.minimum(last - here, 60)),
            np.log1p(np.minimum(last - first, 60)),
            np.log1p(sentences.pauses[first]),
            np.log1p(np.append(sentences.pauses, 0)[last]),
        ]
    )
    return table if captions else np.full_like(table, MISSING_FEATURE)


def _feature_matrix(columns: Iterable[Floats]) -> NDArray[Any]:
    return np.array(list(columns), np.float32).T


def _shifted(values: NDArray[Any], offset: int, outside: float) -> Floats:
    """Returns, for each sentence, the value of the one `offset` places on."""
    padded = np.pad(values.astype(float), abs(offset), constant_values=outside)
    return padded[abs(offset) + offset :][: len(values)]


def _window_mean(values: NDArray[Any], sentences: SentenceTable, first: ArrayLike, last: ArrayLike) -> Floats:
    """Averages over the sentences from `first` up to `last` places on, the short ones counting less."""
    weights = np.minimum(sentences.lengths, 12)
    edges = np.clip([np.arange(len(sentences)) + reach for reach in np.array([first, last])], 0, len(sentences))
    total, weight = (np.diff(np.append(0, column.cumsum())[edges], axis=0)[0] for column in (values * weights, weights))
    return np.where(weight > 0, total / np.maximum(weight, 1), values)


def boosted_trees_log_odds(trees: NDArray[Any], features: NDArray[Any]) -> NDArray[np.float64]:
    """Evaluates gradient-boosted trees, with NumPy alone, on each row of features."""
    parts = np.array_split(features, len(features) // ROWS_AT_ONCE + 1)
    return np.concatenate([_summed_leaves(trees, part) for part in parts])


def _summed_leaves(trees: NDArray[Any], features: NDArray[Any]) -> NDArray[np.float64]:
    feature, threshold, left, right, value = (trees[name].ravel() for name in TREE_NODE.names or ())
    roots = np.arange(len(trees)) * trees.shape[1]
    at = np.tile(roots, (len(features), 1))
    while True:
        low = np.take_along_axis(features, feature[at], axis=1) <= threshold[at]
        following = roots + np.where(low, left[at], right[at])
        if np.array_equal(following, at):
            return value[at].sum(axis=1, dtype=float)
        at = following
