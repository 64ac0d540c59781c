"""The layers of the parser's network with their gradients, in NumPy, so that training needs no framework.

Values have the axes time, sentence and unit. Each layer returns its output and the function that takes the gradient
of that output, records the gradients of its weights, and returns the gradient of its input.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]
Backward = Callable[[Values], Values]
MOMENTUM = 0.9
VARIANCE_MOMENTUM = 0.95
WEIGHT_DECAY = 0.04


class Layers:
    """Holds the weights, named and laid out as `analysis.summaries.english.syntax` reads them."""

    def __init__(self, random: np.random.Generator) -> None:
        self.weights: dict[str, Values] = {}
        self.gradients: dict[str, Values] = {}
        self._random = random
        self._moments: dict[str, tuple[Values, Values]] = {}
        self._steps = 0

    def add(self, name: str, spread: float, *shape: int) -> None:
        self.weights[name] = weights = self._random.uniform(-spread, spread, shape).astype(np.float32)
        self._moments[name] = np.zeros_like(weights), np.zeros_like(weights)

    def add_linear(self, name: str, inputs: int, outputs: int) -> None:
        self.add(f"{name}.weight", inputs**-0.5, inputs, outputs)
        self.add(f"{name}.bias", 0, outputs)

    def add_lstm(self, name: str, inputs: int, size: int) -> None:
        self.add_linear(name, inputs, 8 * size)
        self.add(f"{name}.recurrent", size**-0.5, 2, size, 4 * size)

    def linear(self, values: Values, name: str, rectified: bool = False) -> tuple[Values, Backward]:
        weight, flat = self.weights[f"{name}.weight"], values.reshape(-1, values.shape[-1])
        output = flat @ weight
        output += self.weights[f"{name}.bias"]
        if rectified:
            np.maximum(output, 0, out=output)

        def backward(gradient: Values) -> Values:
            gradient = gradient.reshape(output.shape)
            gradient = gradient * (output > 0) if rectified else gradient
            self.gradients |= {f"{name}.weight": flat.T @ gradient, f"{name}.bias": gradient.sum(0)}
            return (gradient @ weight.T).reshape(values.shape)

        return output.reshape(*values.shape[:-1], -1), backward

    def lstm(self, values: Values, name: str) -> tuple[Values, Backward]:
        """Runs both directions together. The gates are input, forget, cell and output, with sigmoids made of tanh."""
        recurrent = self.weights[f"{name}.recurrent"]
        projected, to_values = self.linear(values, name)
        squashed, size = _by_direction(projected), recurrent.shape[1]
        states = np.zeros((len(values) + 1, *squashed.shape[1:3], size), np.float32)
        cells, outputs = np.zeros_like(states), np.zeros_like(states[1:])
        gates = np.empty_like(squashed)
        let_in, forget, _, let_out = np.split(gates, 4, axis=3)
        new = np.split(squashed, 4, axis=3)[2]
        for at in range(len(values)):
            squashed[at] += states[at] @ recurrent
            gates[at] = np.tanh(squashed[at], out=squashed[at]) * 0.5 + 0.5
            cells[at + 1] = forget[at] * cells[at] + let_in[at] * new[at]
            states[at + 1] = let_out[at] * np.tanh(cells[at + 1], out=outputs[at])

        def backward(gradient: Values) -> Values:
            of_states, of_gates = _by_direction(gradient), 1 - squashed * squashed
            of_in, of_forget, of_new, of_out = np.split(of_gates, 4, axis=3)
            of_cell, transposed = np.zeros_like(cells[0]), np.ascontiguousarray(recurrent.transpose(0, 2, 1))
            for at in reversed(range(len(values))):
                of_cell += of_states[at] * let_out[at] * (1 - outputs[at] * outputs[at])
                of_in[at] *= 0.5 * of_cell * new[at]
                of_forget[at] *= 0.5 * of_cell * cells[at]
                of_new[at] *= of_cell * let_in[at]
                of_out[at] *= 0.5 * of_states[at] * outputs[at]
                of_cell *= forget[at]
                if at:
                    of_states[at - 1] += of_gates[at] @ transposed
            self.gradients[f"{name}.recurrent"] = np.stack(
                [states[:-1, way].reshape(-1, size).T @ of_gates[:, way].reshape(-1, 4 * size) for way in (0, 1)]
            )
            return to_values(_side_by_side(of_gates))

        return _side_by_side(states[1:]), backward

    def step(self, rate: float) -> None:
        """Takes a step of AdamW with the recorded gradients, clipped to a norm of 1."""
        self._steps += 1
        norm = max(1.0, sum(float(np.vdot(each, each)) for each in self.gradients.values()) ** 0.5)
        unbiased = rate * (1 - VARIANCE_MOMENTUM**self._steps) ** 0.5 / (1 - MOMENTUM**self._steps)
        for name, gradient in self.gradients.items():
            (mean, variance), weights = self._moments[name], self.weights[name]
            gradient += 1e-12  # moments that decay to subnormal numbers would slow the processor down
            mean += (1 - MOMENTUM) * (gradient / norm - mean)
            variance += (1 - VARIANCE_MOMENTUM) * (np.square(gradient / norm) - variance)
            weights *= 1 - rate * WEIGHT_DECAY
            weights -= unbiased * mean / (np.sqrt(variance) + 1e-8)
        self.gradients = {}


def softmax_gradient(scores: Values, labels: NDArray[np.intp]) -> Values:
    """Returns the gradient of the summed cross-entropy."""
    chances = np.exp(np.maximum(scores - scores.max(-1, keepdims=True), -20))
    chances /= chances.sum(-1, keepdims=True)
    chances[(*np.indices(labels.shape), labels)] -= 1
    return chances


def _by_direction(values: Values) -> Values:
    forward, backward = np.split(values, 2, axis=2)
    return np.stack([forward, backward[::-1]], axis=1)


def _side_by_side(values: Values) -> Values:
    return np.concatenate([values[:, 0], values[::-1, 1]], axis=2)
