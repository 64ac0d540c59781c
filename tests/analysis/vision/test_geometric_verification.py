import cv2
import numpy as np
import pytest

from analysis.vision.geometric_verification import MAX_DECODED_SHOTS, FootageVerifier
from studio.synthetic_pictures import captioned, scene


@pytest.fixture
def keyframe(tmp_path):
    def saved(picture):
        cv2.imwrite(file := tmp_path / "keyframe.jpg", picture)
        return file

    return saved


def branded(picture):
    return captioned(captioned(picture, "CHANNEL NINE NEWS", 0.04, 0.12), "THE SAME WORDS AS EVER", 0.5, 0.72)


def with_middle_of(picture, other):
    return np.hstack([picture[:, :150], other[:, 150:330], picture[:, 330:]])


def unread():
    pytest.fail("The shot was decoded.")
    yield


@pytest.mark.parametrize(
    "reuse",
    [
        lambda picture: cv2.resize(picture[20:-10, 30:-40], (320, 180), interpolation=cv2.INTER_AREA),
        lambda picture: np.pad(cv2.resize(picture, (360, 270)), ((0, 0), (60, 60), (0, 0))),
        lambda picture: branded(cv2.convertScaleAbs(picture, alpha=0.8, beta=30)),
    ],
    ids=["cropped and shrunk", "squeezed between bars", "relit and branded"],
)
def test_reused_footage_is_confirmed_by_its_keyframe_alone(keyframe, reuse):
    assert FootageVerifier(reuse(scene(1))).confirms(0.6, keyframe(scene(1)), unread())


@pytest.mark.parametrize(
    "other",
    [branded(scene(2)), branded(with_middle_of(scene(1), scene(2))), np.zeros((270, 480, 3), np.uint8)],
    ids=["the same logo and banner", "another subject before the same backdrop", "blank"],
)
def test_other_footage_is_refused_however_close_its_signature(keyframe, other):
    assert not FootageVerifier(branded(scene(1))).confirms(1.0, keyframe(other), [other])


@pytest.mark.parametrize("size", [(1, 1), (1, 640), (640, 1), (270, 480)])
def test_a_picture_without_features_is_never_the_same_footage(keyframe, size):
    blank = np.full((*size, 3), 90, np.uint8)
    assert not FootageVerifier(blank).confirms(1.0, keyframe(blank), [blank])


def test_a_few_shots_are_read_when_their_keyframes_differ_or_are_lost(keyframe, tmp_path):
    verifier, shot = FootageVerifier(scene(1)), [scene(seed) for seed in (2, 3, 1, 4)]
    assert verifier.confirms(0.6, keyframe(scene(2)), shot)
    assert all(verifier.confirms(0.6, tmp_path / "lost.jpg", shot) for _ in range(MAX_DECODED_SHOTS - 1))
    assert not verifier.confirms(0.6, keyframe(scene(2)), unread())
