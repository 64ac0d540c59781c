"""Trains the network that finds gradual transitions: python -m benchmarks.training.gradual_transitions DATA_FOLDER

It learns from programmes edited at random from the clips of `news/`, and never sees those of `shots/`.
"""

import sys
from pathlib import Path

import av
import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier

from analysis.media.frames import Picture
from analysis.vision.shots.gradual_transitions import (
    CONTEXT_STEPS,
    HALF_LENGTH_STEPS,
    STEP_SECONDS,
    WEIGHTS_FILE,
    frame_descriptors,
    transition_features,
)
from analysis.vision.shots.thumbnails import thumbnail
from benchmarks.synthetic_video import SyntheticVideo, footage, news_boundaries
from benchmarks.training.sources import checked

PROGRAMME_COUNT = 220
TRANSITIONS_PER_PROGRAMME = 25


def examples(shots: list[list[Picture]], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns features, and how well each stretch fits a gradual transition: its intersection over union."""
    programme = SyntheticVideo(shots, seed, (128, 72), rate=30 if seed % 5 == 0 else 10)
    pictures = [
        thumbnail(av.VideoFrame.from_ndarray(frame, "bgr24")) for frame in programme.frames(TRANSITIONS_PER_PROGRAMME)
    ]
    if seed % 5 == 0:  # as when the decoder skips frames
        late = np.random.default_rng(seed).integers(0, 3, len(pictures))
        pictures = [pictures[max(index - late[index], 0)] for index in range(0, len(pictures), 3)]
    values = transition_features(frame_descriptors(pictures))
    centres = (np.arange(len(values)) + CONTEXT_STEPS)[:, None] * STEP_SECONDS
    starts, ends = centres - HALF_LENGTH_STEPS * STEP_SECONDS, centres + HALF_LENGTH_STEPS * STEP_SECONDS
    fit = np.zeros(values.shape[:2])
    for change in programme.changes:
        if change.kind != "cut":
            start, end = change.start - STEP_SECONDS, change.end + STEP_SECONDS / 2
            shared = np.minimum(ends, end) - np.maximum(starts, start)
            fit = np.maximum(fit, shared / (np.maximum(ends, end) - np.minimum(starts, start)))
    return values.reshape(fit.size, -1), fit.ravel()


def slates(count: int) -> list[list[Picture]]:
    """Returns plain graphics, which the clips lack, with lines that come up one by one."""
    random, shots = np.random.default_rng(0), []
    for _ in range(count):
        slate, shot = np.full((108, 192, 3), random.integers(30, 240, 3), np.uint8), []
        for row in range(25, 100, 22):
            shot += [slate] * 40
            slate = cv2.putText(slate.copy(), f"Figure {random.integers(10**6)}", (15, row), 0, 0.6, (255,) * 3, 2)
        shots.append(shot)
    return shots


def train(values: np.ndarray, fit: np.ndarray) -> None:
    mean, deviation = values.mean(axis=0), values.std(axis=0)
    network = MLPClassifier((96,), alpha=0.03, batch_size=512, learning_rate_init=0.001, max_iter=25, random_state=0)
    network.fit((values - mean) / deviation, fit > 0.5)
    (inner, outer), (inner_bias, outer_bias) = network.coefs_, network.intercepts_
    inner = inner / deviation[:, None]
    np.savez(WEIGHTS_FILE, inner=inner, inner_bias=inner_bias - mean @ inner, outer=outer[:, 0], outer_bias=outer_bias)


def training_set(data: Path) -> tuple[np.ndarray, np.ndarray]:
    shots, kept = footage(news_boundaries(data), 192) + slates(5), []
    for seed in range(PROGRAMME_COUNT):
        values, fit = examples(shots, seed)
        clear = (fit > 0.6) | ((fit < 0.25) & (np.random.default_rng(seed).random(len(fit)) < 0.5))
        kept.append((values[clear], fit[clear]))
    return np.concatenate([values for values, _ in kept]), np.concatenate([fit for _, fit in kept])


if __name__ == "__main__":
    train(*training_set(checked(sys.argv[1], "gradual_transitions")))
