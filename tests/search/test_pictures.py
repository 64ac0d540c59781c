"""Search by picture, on silent videos that the real pipeline analyses."""

import cv2
import pytest

from analysis.vision.keyframes import keyframe_file
from search import indexer, pictures
from studio.synthetic_media import FRAME_RATE, Video, write_media
from studio.synthetic_pictures import scene
from tests.bulletins import ingested


def with_guest(seed):
    """Returns one studio, with something else in its middle for each seed."""
    picture = scene(1).copy()
    picture[:, 160:320] = scene(seed)[:, 160:320]
    return picture


@pytest.fixture
def recorded(archive, tmp_path):
    def record(name, *stills):
        frames = [still for still in stills for _ in range(2 * FRAME_RATE)]
        recording = ingested(write_media(tmp_path / f"{name}.mp4", Video(frames)))
        indexer.drain(wait=True)
        return recording

    return record


def claims(found):
    return [(each.story.recording.name, each.same_footage) for each in found]


def search_by(picture):
    return pictures.like_image(indexer.snapshot(), cv2.imencode(".png", picture[..., ::-1])[1].tobytes(), 10)


def test_the_same_footage_comes_first_and_the_same_set_only_looks_alike(recorded):
    recorded("other guest", with_guest(3))
    first = recorded("first", with_guest(2))
    recorded("again", scene(5), with_guest(2))
    assert sorted(claims(search_by(with_guest(2)))) == [
        ("again.mp4", True),
        ("first.mp4", True),
        ("other guest.mp4", False),
    ]
    found = pictures.like_keyframe(indexer.snapshot(), first, 1.0, 10)
    assert claims(found) == [("again.mp4", True), ("other guest.mp4", False)]
    assert found[0].at > 2


def test_a_frame_that_differs_from_its_keyframe_is_found_in_the_video_unless_that_is_unreadable(recorded, tmp_path):
    recording = recorded("moving", with_guest(2))
    cv2.imwrite(keyframe_file(recording.folder, recording.stories.get().icon), with_guest(3)[..., ::-1])
    assert claims(search_by(with_guest(2))) == [("moving.mp4", True)]
    for video in (tmp_path / "moving.mp4", *recording.folder.glob("*.mp4")):
        video.write_bytes(bytes(video.stat().st_size))
    assert claims(search_by(with_guest(2))) == [("moving.mp4", False)]
