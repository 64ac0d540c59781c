"""Applies the small neural networks whose weights ship with Newsreel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def feed_forward(inputs: NDArray[Any], hidden: NDArray[Any], output: NDArray[Any]) -> NDArray[Any]:
    """Returns the log odds of a network with one hidden layer. The last row of a layer's weights holds its biases."""
    return np.maximum(inputs @ hidden[:-1] + hidden[-1], 0) @ output[:-1] + output[-1]
