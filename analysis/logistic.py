"""Turns the scores of linear models into chances. The tanh form of the logistic function cannot overflow."""

from collections.abc import Mapping
from math import fsum, tanh
from typing import Any

import numpy as np
from numpy.typing import NDArray


def probability(log_odds: NDArray[Any]) -> NDArray[Any]:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def chance_from(weights: Mapping[str, float], features: Mapping[str, float], bias: float = 0.0) -> float:
    """Applies a logistic regression to features that have names. One that it never learnt counts for nothing."""
    return 0.5 + 0.5 * tanh((bias + fsum(weights.get(name, 0) * value for name, value in features.items())) / 2)
