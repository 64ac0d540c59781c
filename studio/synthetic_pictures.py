"""Draws scenes, camera moves and captions for tests of picture analysis. All are RGB."""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Picture = NDArray[np.uint8]
SIZE = (480, 270)  # pixels


@cache
def scene(seed: int, size: tuple[int, int] = SIZE) -> Picture:
    """Draws shapes on a shaded ground, unlike those of any other seed."""
    random, (width, height) = np.random.default_rng(seed), size
    tint = random.integers(40, 170, 3)
    picture = cv2.resize((tint + random.integers(-30, 70, (3, 4, 3))).astype(np.uint8), size)
    for _ in range(40 * width // height):
        centre, colour = (
            random.integers(0, size),
            np.clip(tint + random.integers(-80, 120) + random.integers(-30, 30, 3), 0, 255),
        )
        corners = centre + random.integers(-height // 6, height // 6, (3 + seed % 3, 2))
        cv2.fillPoly(picture, [corners.astype(np.int32)], colour.tolist(), cv2.LINE_AA)
    return cv2.GaussianBlur(picture, (0, 0), 1.2).astype(np.uint8)


def pan(seed: int, count: int, step: int, size: tuple[int, int] = SIZE) -> Iterator[Picture]:
    """Yields a pan across a scene. `step` is in pixels a frame."""
    wide = scene(seed, (size[0] + count * step, size[1]))
    return (wide[:, number * step :][:, : size[0]] for number in range(count))


def dissolve(old: Picture, new: Picture, count: int) -> list[Picture]:
    return [(old * (1 - share) + new * share).astype(np.uint8) for share in np.linspace(0, 1, count + 2)[1:-1]]


def captioned(picture: Picture, text: str, x: float, y: float, size: float = 0.07, plate: bool = True) -> Picture:
    """Adds text, the middle of whose left end is at a share of the width and height. An `x` of 0.5 centres it."""
    image = Image.fromarray(picture)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(size * image.height)
    place, anchor = (x * image.width, y * image.height), "mm" if x == 0.5 else "lm"
    if plate:
        left, _, right, _ = draw.textbbox(place, text, font, anchor)
        margin = 0.7 * size * image.height
        draw.rectangle((left - margin, place[1] - margin, right + margin, place[1] + margin), (15, 25, 70))
    draw.text(place, text, "white", font, anchor, stroke_width=0 if plate else 2, stroke_fill="black")
    return np.asarray(image)
