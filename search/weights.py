"""The weights of the ranking's linear models, which `benchmarks.training.ranking` writes."""

import json
from collections.abc import Mapping
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())


def weighed(model: str, features: Mapping[str, float]) -> float:
    weights = WEIGHTS[model]
    return sum(weights[name] * value for name, value in features.items())
