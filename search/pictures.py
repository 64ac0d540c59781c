"""Finds the stories that show a picture's own footage, and then those with a scene that looks like it."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import av

from analysis.errors import NewsreelError
from analysis.media.frames import Picture
from analysis.media.probe import probe
from analysis.timeline import Seconds, Span
from analysis.vision.geometric_verification import FootageVerifier, frames_around, read_keyframe
from analysis.vision.keyframes import keyframe_file
from analysis.vision.signatures import LOOK_ALIKE_SIMILARITY, Signatures, read_image, signature
from library import results
from library.models import Recording, Story
from library.playback import playable
from library.refs import story_at
from search.index.snapshot import Snapshot
from search.results import PictureMatch

KEYFRAMES_PER_RESULT = 20  # that are retrieved, since a story may have many that are alike
log = logging.getLogger(__name__)


def like_image(snapshot: Snapshot, image: bytes, limit: int) -> list[PictureMatch[Story]]:
    picture = read_image(image)
    return _verified(picture, _look_alikes(snapshot, signature(picture), limit), limit)


def like_keyframe(snapshot: Snapshot, recording: Recording, at: Seconds, limit: int) -> list[PictureMatch[Story]]:
    """Searches the other stories for the keyframe of the story at this time that is nearest to it."""
    story = story_at(recording, at)
    entry = snapshot.entries([story.id]).get(story.id) if story else None
    if entry is None or not entry.keyframes:
        return []
    keyframe, row = min(zip(entry.keyframes, entry.picture_rows, strict=True), key=lambda each: abs(each[0] - at))
    alike = _look_alikes(snapshot, snapshot.pictures.vectors(slice(row, row + 1))[0], limit)
    others = [each for each in alike if each.story != story]
    return _verified(read_keyframe(keyframe_file(recording.folder, keyframe)), others, limit)


def _look_alikes(snapshot: Snapshot, sought: Signatures, limit: int) -> list[PictureMatch[Story]]:
    """Returns keyframes, closest first, of the stories that still exist."""
    nearest = snapshot.pictures.nearest(sought, KEYFRAMES_PER_RESULT * limit)
    rows = [(key, row, min(similarity, 1.0)) for key, row, similarity in nearest if similarity >= LOOK_ALIKE_SIMILARITY]
    entries = snapshot.entries({key for key, _, _ in rows})
    stories = Story.objects.select_related("recording").in_bulk(list(entries))
    return [
        PictureMatch(stories[key], entries[key].keyframes[row - entries[key].picture_rows.start], similarity, False)
        for key, row, similarity in rows
        if key in stories and row in entries[key].picture_rows
    ]


def _verified(picture: Picture | None, keyframes: list[PictureMatch[Story]], limit: int) -> list[PictureMatch[Story]]:
    """Returns one keyframe of each story: its closest that is the same footage, or else its closest."""
    verifier = None if picture is None else FootageVerifier(picture)
    same: dict[Story, PictureMatch[Story]] = {}
    alike: dict[Story, PictureMatch[Story]] = {}
    for each in keyframes:
        alike.setdefault(each.story, each)
        if verifier and each.story not in same and len(same) < limit:
            file = keyframe_file(each.story.recording.folder, each.at)
            if verifier.confirms(each.likeness, file, _frames_of_shot(each.story, each.at)):
                same[each.story] = replace(each, same_footage=True)
    return [*same.values(), *(each for story, each in alike.items() if story not in same)][:limit]


def _frames_of_shot(story: Story, keyframe: Seconds) -> Iterator[Picture]:
    """Yields the story's frames near a keyframe, within its shot. There are none while the video cannot be read."""
    recording = story.recording
    path, pictures = playable(recording).path, results.PICTURES.of(recording)
    shot = next((each for each in pictures.shots if each.start <= keyframe < each.end), None) if pictures else None
    if path is None or shot is None:
        return
    try:
        info = results.MEDIA.of(recording) if path == recording.original.path() else None
        span = Span(max(shot.start, story.start), min(shot.end, story.end))
        yield from frames_around(path, info or probe(path), keyframe, span)
    except (NewsreelError, OSError, av.FFmpegError) as error:
        log.warning("Only the keyframes of %s can be compared with a picture: %s", recording.name, error)
