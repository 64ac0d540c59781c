from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from analysis.vision import signatures
from analysis.vision.geometric_verification import MIN_VERIFIED_SIMILARITY
from analysis.vision.signatures import UnusableImage, load_signatures, read_image, signature
from studio.synthetic_pictures import captioned, scene


def signature_of_image(data):
    return signature(read_image(data))


def saved(picture, form="PNG", **options):
    file = BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, form, **options)
    return file.getvalue()


def test_footage_is_found_again_smaller_letterboxed_and_under_a_new_banner():
    archive = np.array([signature(scene(seed)[..., ::-1].copy()) for seed in range(6)])
    reused = cv2.resize(captioned(scene(3), "ANOTHER CHANNEL", 0.1, 0.85), (320, 180), interpolation=cv2.INTER_AREA)
    scores = archive @ signature_of_image(saved(np.pad(reused, ((30, 30), (0, 0), (0, 0))), "JPEG", quality=40))
    assert scores.argmax() == 3 and scores[3] > MIN_VERIFIED_SIMILARITY
    assert np.linalg.norm(archive, axis=1) == pytest.approx(1, abs=1e-4)


def test_a_photograph_is_taken_the_way_up_that_it_is_shown():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert signature_of_image(saved(np.rot90(scene(1)), "JPEG", exif=exif)) @ signature_of_image(saved(scene(1))) > 0.9


@pytest.mark.parametrize(("mode", "form"), [("P", "GIF"), ("RGBA", "WEBP"), ("CMYK", "JPEG"), ("I;16", "PNG")])
def test_any_kind_of_colour_gives_the_same_signature(mode, form):
    grey = Image.fromarray(scene(1)).convert("L")
    other = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257) if mode == "I;16" else grey.convert(mode)
    assert signature_of_image(saved(other, form)) @ signature_of_image(saved(grey)) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (3000, 1)])
def test_a_sliver_still_has_a_unit_signature(size):
    assert np.linalg.norm(signature_of_image(saved(Image.new("RGB", size)))) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("data", [b"", b"not a picture", b"%!PS-Adobe-3.0 EPSF-3.0", saved(scene(1))[:900]], ids=len)
def test_what_is_not_a_whole_image_is_refused(data):
    with pytest.raises(UnusableImage, match="damaged, or is not"):
        signature_of_image(data)


def test_too_many_bytes_or_pixels_are_refused_before_decoding():
    with pytest.raises(UnusableImage, match="30 MB"):
        signature_of_image(bytes(signatures.MAX_IMAGE_BYTES + 1))
    with pytest.raises(UnusableImage, match="megapixels"):
        signature_of_image(saved(Image.new("1", (9000, 8000)))[:200])


def test_a_recording_that_was_not_watched_has_no_signatures(tmp_path):
    times, vectors = load_signatures(tmp_path)
    assert times == [] and vectors.shape == (0, signatures.DIMENSIONS)
