"""Applies a neural network with one hidden layer."""

from typing import NamedTuple

import numpy as np

from analysis.logistic import probability
from analysis.networks import feed_forward
from analysis.stories.speakers.cues import Floats


def squashed(rows: Floats) -> Floats:
    """Brings counts and distances to about the scale of chances."""
    return np.sign(rows) * np.log1p(np.abs(rows))


class Network(NamedTuple):
    """The last row of a layer's weights holds its biases."""

    hidden: Floats
    output: Floats

    def chances(self, rows: Floats) -> Floats:
        return probability(feed_forward(squashed(rows), self.hidden, self.output)).astype(np.float32)
