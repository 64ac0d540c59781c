"""Makes the tiny copy of each frame on which shots are found, and compares two of them."""

import av
import cv2
import numpy as np
from numpy.typing import NDArray

WIDTH = 64  # pixels
HEIGHT = 36  # pixels
PLANAR_FORMATS = {f"yuv{range_}{sampling}p" for range_ in ("", "j") for sampling in ("420", "422", "444", "411")}
BLOCK_WIDTH = 14  # pixels
BLOCK_HEIGHT = 10  # pixels
SEARCH_RADIUS = 7  # pixels

Thumbnail = NDArray[np.uint8]
"""A thumbnail has HEIGHT rows of luma, above the two half-size chroma planes side by side."""


def thumbnail(frame: av.VideoFrame) -> Thumbnail:
    """Samples the decoder's own planes: converting the frame would cost as much as decoding it."""
    if frame.format.name not in PLANAR_FORMATS:
        frame = frame.reformat(WIDTH * 4, HEIGHT * 4, "yuv420p")
    luma, blue, red = (
        np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
        for plane in frame.planes
    )
    double = np.empty((HEIGHT * 3, WIDTH * 2), np.uint8)
    cv2.resize(luma, (WIDTH * 2, HEIGHT * 2), double[: HEIGHT * 2])
    cv2.resize(blue, (WIDTH, HEIGHT), double[HEIGHT * 2 :, :WIDTH], interpolation=cv2.INTER_NEAREST)
    cv2.resize(red, (WIDTH, HEIGHT), double[HEIGHT * 2 :, WIDTH:], interpolation=cv2.INTER_NEAREST)
    return cv2.resize(double, (WIDTH, HEIGHT * 3 // 2), interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


def mean_difference(one: Thumbnail, other: Thumbnail) -> float:
    """Returns the mean absolute difference, in levels."""
    return cv2.norm(one, other, cv2.NORM_L1) / one.size


def is_black(picture: Thumbnail, already: bool = False) -> bool:
    """Returns whether a picture is black, though a logo or a ticker may stay up.

    Once it is `already` black, it takes more light to end that, so that noise cannot flicker.
    """
    lit = cv2.countNonZero(cv2.compare(picture[: HEIGHT * 5 // 6], 30 if already else 26, cv2.CMP_GT))  # type: ignore[call-overload]
    return lit < (0.03 if already else 0.02) * WIDTH * HEIGHT


def is_blank(picture: Thumbnail) -> bool:
    """Returns whether a picture is black, or the white of a flash."""
    return is_black(picture) or int(np.count_nonzero(picture[:HEIGHT] < 220)) < 0.02 * WIDTH * HEIGHT


def block_mismatch(one: Thumbnail, other: Thumbnail) -> float:
    """Returns, from 0 to 1, how little of one picture's detail block matching finds in the other, however lit."""
    first, second = one[:HEIGHT].astype(np.float32), other[:HEIGHT].astype(np.float32)
    missed = total = 0.0
    for top in (1, 10, 19):  # banners and tickers lie lower
        for left in (4, 18, 32, 46):
            place = np.s_[top : top + BLOCK_HEIGHT, left : left + BLOCK_WIDTH]
            near = np.s_[
                max(top - SEARCH_RADIUS, 0) : top + BLOCK_HEIGHT + SEARCH_RADIUS,
                max(left - SEARCH_RADIUS, 0) : left + BLOCK_WIDTH + SEARCH_RADIUS,
            ]
            spreads = [cv2.meanStdDev(picture[place])[1].item() for picture in (first, second)]
            richer, poorer = (first, second) if spreads[0] > spreads[1] else (second, first)
            if (weight := min(max(spreads), 12.0)) > 1.5:
                match = cv2.minMaxLoc(cv2.matchTemplate(poorer[near], richer[place], cv2.TM_CCOEFF_NORMED))[1]
                missed += weight * (1 - max(match, 0))
                total += weight
    return missed / total if total else min(1.0, mean_difference(one, other) / 30)
