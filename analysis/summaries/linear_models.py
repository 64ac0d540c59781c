"""Applies the linear models in `weights/`, which the scripts of `benchmarks.training` fit."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from math import fsum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis import logistic
from analysis.summaries import WEIGHTS

Floats = NDArray[np.float64]
NamedFeatures = dict[str, float]
"""Describes one thing, such as a title, by whichever features it has."""


class Features(NamedTuple):
    """Describes some sentences or terms, each by a row of numbers and, in English, by a set of its words."""

    table: Floats
    wording: Sequence[frozenset[str]] = ()


@cache
def shipped_models() -> dict[str, dict[str, Any]]:
    """Returns the models by name. Each has a `bias`, weights by name in `wording`, and perhaps those of a `table`."""
    return {name: model for file in WEIGHTS.glob("*.json") for name, model in json.loads(file.read_bytes()).items()}


def log_score(name: str, features: Features) -> Floats:
    model = shipped_models()[name]
    scores, words = features.table @ model["table"] + model["bias"], model["wording"]
    return scores + [fsum(words.get(word, 0) for word in each) for each in features.wording] if words else scores


def probability(name: str, features: Features) -> Floats:
    return logistic.probability(log_score(name, features))


def chance(name: str, features: Mapping[str, float]) -> float:
    model = shipped_models()[name]
    return logistic.chance_from(model["wording"], features, model["bias"])
