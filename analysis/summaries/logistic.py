"""Applies the logistic regressions that `benchmarks.training.titles` learns, whose features have names."""

import json
from collections.abc import Mapping
from functools import cache
from math import fsum, tanh

from analysis.summaries import WEIGHTS

WEIGHTS_FILE = WEIGHTS / "titles.json"
BIAS = ""  # the name of the weight that is always added
Features = dict[str, float]


@cache
def models() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS_FILE.read_bytes())


def chance(model: str, features: Mapping[str, float]) -> float:
    weights = models()[model]
    return 0.5 + 0.5 * tanh(
        (weights[BIAS] + fsum(weights.get(name, 0) * value for name, value in features.items())) / 2
    )
