"""Signatures of pictures: unit vectors whose dot product ranks reused footage first and look-alike scenes next."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from analysis.errors import NewsreelError
from analysis.pretrained.image import embed_image
from analysis.timeline import Seconds

CONTENT, DIMENSIONS = 384, 448  # the dimensions after those of content hold the layout
SAME_FOOTAGE, LOOKS_ALIKE = 0.68, 0.3  # least dot products; chosen with benchmarks.similar_pictures
LAYOUT_SHARE = 0.2  # of the dot product, the rest being content; chosen with benchmarks.similar_pictures
MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS = 30_000_000, 64_000_000
IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
_FILE = "signatures.npz"

Vectors = NDArray[np.float32]


class UnusableImage(NewsreelError):
    pass


def signatures(folder: Path) -> tuple[list[Seconds], Vectors]:
    """The times of a recording's keyframes, in order, and a row for each. A shot whose view changes has several."""
    if not (folder / _FILE).exists():
        return [], np.zeros((0, DIMENSIONS), np.float32)
    with np.load(folder / _FILE) as stored:
        return stored["times"].tolist(), stored["vectors"].astype(np.float32)


def save_signatures(folder: Path, times: Sequence[Seconds], vectors: Vectors) -> None:
    unfinished = folder / f"new-{_FILE}"
    np.savez(unfinished, times=np.array(times, np.float64), vectors=vectors.astype(np.float16))
    unfinished.replace(folder / _FILE)


def signature(picture: NDArray[np.uint8]) -> Vectors:
    """Of a BGR picture. Content finds look-alikes; layout tells the very footage from another view of its subject."""
    scene = scene_of(picture)
    content, layout = _unit(embed_image(scene)), _unit(_layout(scene))
    return _unit(np.concatenate([content * (1 - LAYOUT_SHARE) ** 0.5, layout * LAYOUT_SHARE**0.5]))


def signature_of_image(data: bytes) -> Vectors:
    """Of an image file that somebody uploaded."""
    if len(data) > MAX_IMAGE_BYTES:
        raise UnusableImage(f"The image is larger than {MAX_IMAGE_BYTES // 10**6} MB. Save a smaller copy.")
    too_big = UnusableImage(f"The image has more than {MAX_IMAGE_PIXELS // 10**6} megapixels. Save a smaller copy.")
    try:
        with Image.open(BytesIO(data), formats=IMAGE_FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_big
            return signature(_as_shown(image))
    except Image.DecompressionBombError as error:
        raise too_big from error
    except (OSError, SyntaxError, ValueError) as error:
        raise UnusableImage(
            "The file is damaged, or is not a JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF image."
        ) from error


def _as_shown(image: Image.Image) -> NDArray[np.uint8]:
    image.draft("RGB", (640, 640))
    if image.mode.startswith("I;16"):
        image = image.point(lambda level: level / 256)  # converting alone would clip it to white
    small = ImageOps.exif_transpose(image).convert("RGBA")
    small.thumbnail((640, 640))
    flat = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    return np.ascontiguousarray(np.asarray(flat)[..., 2::-1])


def scene_of(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Without black bars, and without the margins in which each broadcaster puts its own banners and logos."""
    lit = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) > 16
    rows, columns = np.flatnonzero(lit.mean(axis=1) > 0.25), np.flatnonzero(lit.mean(axis=0) > 0.35)
    height, width = lit.shape
    # Bars come in pairs, which tells them from a night sky.
    above = min(rows[0], height - 1 - rows[-1]) if len(rows) > height / 4 else 0
    beside = min(columns[0], width - 1 - columns[-1]) if len(columns) > width / 4 else 0
    inner = picture[above : height - above, beside : width - beside]
    height, width = inner.shape[:2]
    return inner[int(height * 0.07) : int(height * 0.74) + 1, int(width * 0.04) : int(width * 0.96) + 1]


def _layout(scene: NDArray[np.uint8]) -> Vectors:
    """The lowest spatial frequencies, evened out so that bright sky over dark ground does not decide."""
    grey = cv2.resize(cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY), (32, 32), interpolation=cv2.INTER_AREA)
    return (cv2.dct(grey.astype(np.float32))[:8, :8] * np.hypot(*np.mgrid[:8, :8])).ravel()


def _unit(vector: NDArray[np.floating]) -> Vectors:
    return (vector / max(float(np.linalg.norm(vector)), 1e-3)).astype(np.float32)
