"""Computes image signatures: unit vectors whose dot product ranks reused footage first and look-alikes next."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from analysis.errors import NewsreelError
from analysis.pretrained.image_encoder import embed_image
from analysis.timeline import Seconds

CONTENT_DIMENSIONS = 384  # the dimensions after these hold the layout
DIMENSIONS = 448
LOOK_ALIKE_SIMILARITY = 0.3  # the least dot product; chosen with benchmarks.similar_pictures
LAYOUT_SHARE = 0.2  # of the dot product, the rest being content; chosen with benchmarks.similar_pictures
MAX_IMAGE_BYTES = 30_000_000
MAX_IMAGE_PIXELS = 64_000_000
IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
SIGNATURES_FILE = "signatures.npz"

Signatures = NDArray[np.float32]


class UnusableImage(NewsreelError):
    """An uploaded image is too large, or cannot be read."""


def load_signatures(folder: Path) -> tuple[list[Seconds], Signatures]:
    """Returns the times of a recording's keyframes, in order, and a row for each.

    A shot whose view changes has several.
    """
    if not (folder / SIGNATURES_FILE).exists():
        return [], np.zeros((0, DIMENSIONS), np.float32)
    with np.load(folder / SIGNATURES_FILE) as stored:
        return stored["times"].tolist(), stored["vectors"].astype(np.float32)


def save_signatures(folder: Path, times: Sequence[Seconds], vectors: Signatures) -> None:
    unfinished = folder / f"new-{SIGNATURES_FILE}"
    np.savez(unfinished, times=np.array(times, np.float64), vectors=vectors.astype(np.float16))
    unfinished.replace(folder / SIGNATURES_FILE)


def signature(picture: NDArray[np.uint8]) -> Signatures:
    """Returns the signature of a BGR picture.

    Content finds look-alikes, and layout tells the very footage from another view of its subject.
    """
    scene = crop_to_scene(picture)
    content, layout = _l2_normalise(embed_image(scene)), _l2_normalise(_layout(scene))
    return _l2_normalise(np.concatenate([content * (1 - LAYOUT_SHARE) ** 0.5, layout * LAYOUT_SHARE**0.5]))


def read_image(data: bytes) -> NDArray[np.uint8]:
    """Returns the BGR picture in an image file that somebody uploaded."""
    if len(data) > MAX_IMAGE_BYTES:
        raise UnusableImage(f"The image is larger than {MAX_IMAGE_BYTES // 10**6} MB. Save a smaller copy.")
    too_big = UnusableImage(f"The image has more than {MAX_IMAGE_PIXELS // 10**6} megapixels. Save a smaller copy.")
    try:
        with Image.open(BytesIO(data), formats=IMAGE_FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_big
            return _as_shown(image)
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


def crop_to_scene(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Crops off black bars, and the margins in which each broadcaster puts its own banners and logos."""
    lit = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) > 16
    rows, columns = np.flatnonzero(lit.mean(axis=1) > 0.25), np.flatnonzero(lit.mean(axis=0) > 0.35)
    height, width = lit.shape
    # Bars come in pairs, which tells them from a night sky.
    above = min(rows[0], height - 1 - rows[-1]) if len(rows) > height / 4 else 0
    beside = min(columns[0], width - 1 - columns[-1]) if len(columns) > width / 4 else 0
    inner = picture[above : height - above, beside : width - beside]
    height, width = inner.shape[:2]
    return inner[int(height * 0.07) : int(height * 0.74) + 1, int(width * 0.04) : int(width * 0.96) + 1]


def _layout(scene: NDArray[np.uint8]) -> Signatures:
    """Returns the lowest spatial frequencies, evened out so that bright sky over dark ground does not decide."""
    grey = cv2.resize(cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY), (32, 32), interpolation=cv2.INTER_AREA)
    return (cv2.dct(grey.astype(np.float32))[:8, :8] * np.hypot(*np.mgrid[:8, :8])).ravel()


def _l2_normalise(vector: NDArray[np.floating]) -> Signatures:
    return (vector / max(float(np.linalg.norm(vector)), 1e-3)).astype(np.float32)
