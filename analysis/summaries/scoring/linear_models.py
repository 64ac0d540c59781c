"""Applies the linear models that score sentences and terms. `benchmarks.training.sentence_scores` fits them."""

import json
from collections.abc import Sequence
from functools import cache
from math import fsum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.summaries import WEIGHTS

MODELS_FILE = WEIGHTS / "scores.json"
Floats = NDArray[np.float64]


class Features(NamedTuple):
    """Describes some sentences or terms, each by a row of numbers and, in English, by a set of its words."""

    table: Floats
    wording: Sequence[frozenset[str]] = ()


@cache
def shipped_models() -> dict[str, dict[str, Any]]:
    return json.loads(MODELS_FILE.read_bytes())


def log_score(name: str, features: Features) -> Floats:
    model = shipped_models()[name]
    scores, words = features.table @ model["table"] + model["bias"], model["wording"]
    return scores + [fsum(words.get(word, 0) for word in each) for each in features.wording] if words else scores


def probability(name: str, features: Features) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_score(name, features) / 2)
