"""Finds gradual transitions: dissolves, wipes and dips.

A small network judges each stretch of each of a few lengths. It sees no pictures, only how far apart the pictures in
and around the stretch are in pixels, detail and shades. Movement changes the pixels and keeps the shades, a change
of light keeps the detail, and a transition carries all three straight from one picture to another.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.timeline import Seconds
from analysis.vision.thumbnails import HEIGHT, WIDTH, Thumbnail

STEP = 0.1  # seconds between the pictures used
HALF_LENGTHS = np.array([2, 4, 6, 9, 13])  # in steps
POINTS = np.round(HALF_LENGTHS[:, None] * np.array([-1.5, -1, -0.5, 0, 0.5, 1, 1.5])).astype(int)
REACH = int(POINTS.max())
BATCH = 40  # steps
SURE = 0.7  # chosen on programmes like those of benchmarks.training.blends
LAG = (BATCH + REACH + 3 * int(HALF_LENGTHS.max()) + 1) * STEP
WEIGHTS = Path(__file__).with_name("blends.npz")
SCENE = 28  # rows above the banners

Floats = NDArray[np.float32]


class Blend(NamedTuple):
    chance: float
    start: Seconds
    end: Seconds


class BlendFinder:
    def __init__(self) -> None:
        self._pictures: list[Thumbnail] = []
        self._described: list[Floats] = []
        self._latest: Thumbnail | None = None
        self._steps = 0
        self._judged = 0
        self._rivals: list[Blend] = []
        self._taken_until = -1.0

    def see(self, time: Seconds, picture: Thumbnail) -> list[Blend]:
        """The blends that are now certain. None starts more than LAG ago."""
        if self._latest is None:
            self._latest, self._pictures = picture, [picture] * REACH
        found = []
        while self._steps * STEP < time:
            self._pictures.append(self._latest)
            self._steps += 1
            if self._steps >= self._judged + BATCH + REACH:
                self._judge()
                found += self._winners(before=(self._judged - int(HALF_LENGTHS.max())) * STEP)
        self._latest = picture
        return found

    def finish(self) -> list[Blend]:
        if self._latest is not None:
            self._pictures += [self._latest] * (REACH + 1)
            self._judge()
        return self._winners(before=float("inf"))

    def _judge(self) -> None:
        described, self._pictures = describe(self._pictures), []
        if self._described:
            described = [np.concatenate(pair) for pair in zip(self._described, described, strict=True)]
        chances = _chances(features(described))
        for centre, length in np.argwhere(chances > SURE).tolist():
            start, end = ((self._judged + centre + side * int(HALF_LENGTHS[length])) * STEP for side in (-1, 1))
            if start > 2 * STEP and end <= self._steps * STEP:
                self._rivals.append(Blend(float(chances[centre, length]), start, end))
        self._judged += len(chances)
        self._described = [vectors[-2 * REACH :] for vectors in described]

    def _winners(self, before: Seconds) -> list[Blend]:
        """Of stretches that overlap much, the likeliest."""
        winners: list[Blend] = []
        for blend in sorted(self._rivals, reverse=True):
            slack = (blend.end - blend.start) / 5
            start, end = blend.start + slack, blend.end - slack
            if start > self._taken_until and not any(start < other.end and end > other.start for other in winners):
                winners.append(blend)
        certain = sorted((blend for blend in winners if blend.end < before), key=lambda blend: blend.start)
        self._taken_until = certain[-1].end if certain else self._taken_until
        self._rivals = [blend for blend in self._rivals if blend.end >= before]
        return certain


def describe(pictures: list[Thumbnail]) -> list[Floats]:
    """The pixels, the detail and the shades of each picture, scaled so that a distance is a root mean square."""
    stack, count = np.array(pictures), len(pictures)
    half = cv2.resize(stack.reshape(-1, WIDTH), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    half = half.reshape(count, -1, WIDTH // 2).astype(np.float32)
    luma, chroma = half[:, : SCENE // 2], half[:, HEIGHT // 2 :][:, : SCENE // 4]
    pixels = np.hstack([luma.reshape(count, -1), 2 * chroma.reshape(count, -1)]) - 128

    detail = (2 * luma[:, 1:, 1:] - luma[:, :-1, 1:] - luma[:, 1:, :-1]).reshape(count, -1)
    detail = np.sign(detail) * np.sqrt(np.abs(detail))  # or a caption's edges would outweigh the scene's

    quarters = luma.reshape(count, 2, SCENE // 4, 2, -1).swapaxes(2, 3).reshape(count, 4, -1)
    colours = 3 * chroma.reshape(count, SCENE // 4, 2, -1).swapaxes(1, 2).reshape(count, 2, -1) - 256
    shades = np.sort(np.hstack([quarters, colours]))[..., 3::7].reshape(count, -1) - 128
    return [vectors / np.float32(np.sqrt(vectors.shape[1])) for vectors in (pixels, detail, shades)]


def features(described: list[Floats]) -> Floats:
    """By centre and by length, for all centres but the first and last REACH."""
    points = np.arange(REACH, len(described[0]) - REACH)[:, None, None] + POINTS
    first, second = np.triu_indices(POINTS.shape[1], 1)
    columns = [np.broadcast_to(HALF_LENGTHS[:, None], (*points.shape[:2], 1))]
    for vectors, floor in zip(described, (2.0, 0.3, 1.0), strict=True):
        products = vectors @ vectors.T
        squares = products.diagonal()
        apart = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
        paths = [_sums(apart.diagonal(1) ** power, points) ** (1 / power) for power in (1, 2)]
        columns += [floor + values for values in (apart[points[..., first], points[..., second]], *paths)]
    columns.append(0.3 + np.linalg.norm(described[1], axis=1)[points])
    columns += [1 + _sums(steps, points) for steps in _unexplained(described[0])]
    return np.log(np.concatenate(columns, axis=2, dtype=np.float32))


def _sums(steps: NDArray, points: NDArray) -> NDArray:
    """Over the approach, each half, and the sequel of each stretch."""
    return np.diff(np.concatenate([[0], np.cumsum(steps)])[points[..., [0, 1, 3, 5, 6]]])


def _unexplained(pixels: Floats) -> list[NDArray]:
    """The change at each step, by block: all of it, and what is left after a shift (Lucas and Kanade, 1981)."""
    luma = pixels[:, : SCENE * WIDTH // 4].reshape(len(pixels), SCENE // 2, -1) * np.sqrt(pixels.shape[1])
    mean = (luma[1:] + luma[:-1]) / 2
    slopes = (
        mean[:, 1:-1, 2:] - mean[:, 1:-1, :-2],
        mean[:, 2:, 1:-1] - mean[:, :-2, 1:-1],
        np.diff(luma, axis=0)[:, 1:-1, 1:-1],
    )
    x, y, t = (plane.reshape(-1, 2, 6, 5, 6).swapaxes(2, 3).reshape(-1, 10, 36) for plane in slopes)
    xx, yy, xy, xt, yt, tt = (
        np.einsum("sbp,sbp->sb", *pair) for pair in ((x, x), (y, y), (x, y), (x, t), (y, t), (t, t))
    )
    xx, yy = xx + 100, yy + 100  # a plain block cannot be seen to move
    by_shift = (yy * xt**2 - 2 * xy * xt * yt + xx * yt**2) / (xx * yy - xy**2)
    whole, left = np.sqrt(tt), np.sqrt(np.maximum(tt - by_shift, 0))
    return [whole.mean(axis=1) / 6, left.mean(axis=1) / 6, np.sort(left)[:, 2] / 6]


def _chances(values: Floats) -> Floats:
    weights = _weights()
    hidden = np.maximum(values @ weights["inner"] + weights["inner_bias"], 0)
    log_odds = np.clip(hidden @ weights["outer"] + weights["outer_bias"], -30, 30)
    return 1 / (1 + np.exp(-log_odds, dtype=np.float64))


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)
