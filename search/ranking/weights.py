"""Loads the weights of the ranking's linear models, which `benchmarks.training.ranking` writes."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
NAME_PROBE_FILE = WEIGHTS_FILE.with_name("name_probe.json")
NAME_PROBE = np.array(json.loads(NAME_PROBE_FILE.read_bytes()))
"""The probe's dot product with a word's embedding, with a one appended, is the log odds that the word is a name."""


def linear_score(model: str, features: Mapping[str, float]) -> float:
    weights = WEIGHTS[model]
    return sum(weights[name] * value for name, value in features.items())
