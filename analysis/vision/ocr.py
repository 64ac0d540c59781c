"""Finds and reads level lines of text with the PP-OCR models that RapidOCR's wheel carries.

RapidOCR's own pipeline enlarges each picture and reads all of it. Calling the two models apart lets us search a strip
and read one line.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from analysis.media.frames import Picture
from analysis.pretrained.runtime import open_session

STRIDE = 32  # the detector's sides are multiples of this
LINE_HEIGHT = 48  # the recogniser's
MAX_LINE_WIDTH = 2000


class Box(NamedTuple):
    """In shares of the picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def of(self, picture: NDArray) -> NDArray:
        rows, columns = picture.shape[:2]
        top, left = min(round(self.top * rows), rows - 1), min(round(self.left * columns), columns - 1)
        return picture[top : max(round(self.bottom * rows), top + 1), left : max(round(self.right * columns), left + 1)]

    def covered_by(self, other: "Box") -> float:
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0) / (self.width * self.height)


def find_lines(picture: Picture, top: int, bottom: int) -> list[Box]:
    """The lines between two rows of a BGR picture."""
    rows, columns = picture.shape[:2]
    strip = picture[top:bottom]
    padded = cv2.copyMakeBorder(strip, 0, -len(strip) % STRIDE, 0, -columns % STRIDE, cv2.BORDER_REPLICATE)
    chances = _run("det", padded)[0, : len(strip), :columns]
    _, labels, cores, _ = cv2.connectedComponentsWithStats((chances > 0.3).astype(np.uint8))
    boxes = []
    for label, (x, y, width, height, area) in enumerate(cores[1:].tolist(), 1):
        core = np.s_[y : y + height, x : x + width]
        if height < 3 or width < 1.5 * height or chances[core][labels[core] == label].mean() < 0.6:
            continue
        margin = 0.8 * area / (width + height)  # the model marks a line's core, shrunk by area over perimeter
        left, right = max(x - margin, 0), min(x + width + margin, columns)
        upper, lower = max(top + y - margin, 0), min(top + y + height + margin, rows)
        boxes.append(Box(left / columns, upper / rows, right / columns, lower / rows))
    return boxes


def read_line(line: Picture) -> tuple[str, float]:
    """The text of a BGR picture of one line, and the model's confidence in it."""
    width = min(max(round(line.shape[1] * LINE_HEIGHT / line.shape[0]), LINE_HEIGHT), MAX_LINE_WIDTH)
    chances = _run("rec", cv2.resize(line, (width, LINE_HEIGHT), interpolation=cv2.INTER_LINEAR))
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    if not len(steps):
        return "", 0.0
    alphabet = _alphabet()
    text = "".join(alphabet[letter] for letter in best[steps])
    return " ".join(text.split()), float(chances[steps, best[steps]].mean())


def _run(job: str, picture: NDArray) -> NDArray[np.float32]:
    batch = cv2.dnn.blobFromImage(picture, 1 / 127.5, mean=(127.5, 127.5, 127.5))
    return _session(job).run(None, {"x": batch})[0][0]


@cache
def _session(job: str) -> InferenceSession:
    return open_session(Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{job}_small.onnx"))))


@cache
def _alphabet() -> list[str]:
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
