"""Measures picture search against colour histograms: python -m benchmarks.similar_pictures DATA_FOLDER

The archive is the keyframes that Newsreel keeps of the clips in `news/` and `shots/`, and the frames of `frames/`.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from analysis.media.frames import Picture, decode_frames, to_picture
from analysis.media.probe import probe
from analysis.vision.analyse import analyse_pictures
from analysis.vision.keyframes import keyframe_file
from analysis.vision.signatures import (
    LOOK_ALIKE_SIMILARITY,
    SAME_FOOTAGE_SIMILARITY,
    crop_to_scene,
    load_signatures,
    signature,
)
from benchmarks.synthetic_video import ShotBoundary, course_boundaries, news_boundaries

# These are model-labelled, as a second within each shot or a frame's number.
# Each key is a second in crash-site-a, and its value shows the same footage in crash-site-b.
SHARED_FOOTAGE = {19.0: 9.0, 24.0: 15.0, 29.0: 19.0, 32.5: 23.0}
SUBJECTS = {
    "wreckage": {"crash-site-a": "0.5 6 8 11 13", "crash-site-b": "40 52 58"},
    "soldiers": {"crash-site-a": "36 39 42 44", "fox": "14610 15025 32270"},
    "fire": {"climate": "6 9 11"},
    "valleys": {"climate": "38 43 48 54"},
    "launch site": {"ap-news-minute": "5 6.5 9"},
    "phone video": {"fox": "19650 19855 20150 20295"},
    "speaker": {"cctv-anchor": "5", "cnbc-anchor": "2 6", "cspan-obama": "9", "ap-news-minute": "18", "news": "21 33",
                "ajplus-obama-open-captions": "7 20 50", "fox": "3870 8490 12380 16440 21285 29240 31080"},
}  # fmt: skip


class Still(NamedTuple):
    clip: str
    shot: int
    picture: Picture


def histogram(still: Picture) -> np.ndarray:
    """Returns an HSV histogram for the Bhattacharyya coefficient, with the same margins cut off as ours."""
    counts = cv2.calcHist(
        [cv2.cvtColor(crop_to_scene(still), cv2.COLOR_BGR2HSV)], [0, 1, 2], None, [16, 4, 4], [0, 180, 0, 256, 0, 256]
    )
    return np.sqrt(counts.ravel() / counts.sum())


def shot_at(changes: list[ShotBoundary], time: float) -> int:
    return sum((change.start + change.end) / 2 <= time for change in changes)


def archive(data: Path, clips: dict[Path, list[ShotBoundary]]) -> Iterator[Still]:
    for path, changes in clips.items():
        with tempfile.TemporaryDirectory() as scratch:
            analyse_pictures(path, probe(path), Path(scratch))
            for time in load_signatures(Path(scratch))[0]:
                yield Still(path.stem, shot_at(changes, time), cv2.imread(keyframe_file(Path(scratch), time)))
    for path in sorted((data / "frames").glob("fox_*.jpg")):
        yield Still("fox", int(path.stem[4:]), cv2.imread(path))


def rebroadcasts(clips: dict[Path, list[ShotBoundary]]) -> Iterator[Still]:
    """Yields a frame of every two seconds, as another channel might show it."""
    random = np.random.default_rng(1)
    for path, changes in clips.items():
        info, due = probe(path), 0.4
        for time, frame in decode_frames(path, info):
            if time >= due and not any(change.start - 0.2 < time < change.end + 0.2 for change in changes):
                due = time + 2
                yield Still(path.stem, shot_at(changes, time), _altered(to_picture(frame, info, 640), random))


def _altered(still: Picture, random: np.random.Generator) -> Picture:
    (top, bottom), (left, right) = (random.integers(0, side // 14, 2) for side in still.shape[:2])
    still = cv2.resize(still[top : -bottom - 1, left : -right - 1], (320, 180), interpolation=cv2.INTER_AREA)
    still = cv2.convertScaleAbs(still, alpha=random.uniform(0.85, 1.15), beta=random.uniform(0, 15))
    still[138:166, 16:304] = random.integers(0, 200, 3)
    cv2.putText(still, "ANOTHER CHANNEL'S HEADLINE", (22, 158), 0, 0.55, (255, 255, 255), 2)
    cv2.circle(still, (292, 20), 13, (30, 30, 220), -1)
    if random.random() < 0.3:
        still = cv2.copyMakeBorder(still, 30, 30, 0, 0, cv2.BORDER_CONSTANT)
    return cv2.imdecode(cv2.imencode(".jpg", still, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], cv2.IMREAD_COLOR)


class PictureRanking:
    def __init__(self, stills: list[Still], clips: dict[Path, list[ShotBoundary]], signature_of: Callable) -> None:
        self._signature_of, self._stills = signature_of, stills
        self._changes = {path.stem: changes for path, changes in clips.items()}
        self._vectors = np.array([signature_of(still.picture) for still in stills])
        self._twins = {self._key("crash-site-b", b): self._key("crash-site-a", a) for a, b in SHARED_FOOTAGE.items()}
        self._footage = [self._footage_of(still) for still in stills]

    def _key(self, clip: str, at: float) -> tuple[str, int]:
        return clip, shot_at(self._changes[clip], at) if clip in self._changes else int(at)

    def _footage_of(self, still: Still) -> tuple[str, int]:
        return self._twins.get(still[:2], still[:2])

    def reuse(self, queries: list[Still]) -> tuple[np.ndarray, np.ndarray]:
        """Returns each query's best score among keyframes of its own footage, and among the rest."""
        scores = np.array([self._signature_of(query.picture) for query in queries]) @ self._vectors.T
        own = np.array([[footage == self._footage_of(query) for footage in self._footage] for query in queries])
        return np.where(own, scores, -1).max(axis=1), np.where(own, -1, scores).max(axis=1)

    def crash_site(self) -> list[tuple[bool, float]]:
        """Returns for each keyframe of shared footage whether its best match in other clips is right, and its score."""
        results = []
        for still, footage, vector in zip(self._stills, self._footage, self._vectors, strict=True):
            if footage in self._twins.values():
                scores = np.where([other.clip != still.clip for other in self._stills], self._vectors @ vector, -1)
                results.append((self._footage[scores.argmax()] == footage, float(scores.max())))
        return results

    def subjects(self) -> tuple[np.ndarray, np.ndarray]:
        """Scores one keyframe of each labelled shot against each other, and says whether they share a subject."""
        rows = {still[:2]: row for row, still in enumerate(self._stills)}
        labelled = [
            (rows[key], subject)
            for subject, clips in SUBJECTS.items()
            for clip, times in clips.items()
            for time in times.split()
            if (key := self._key(clip, float(time))) in rows
        ]
        vectors, subjects = self._vectors[[row for row, _ in labelled]], np.array([name for _, name in labelled])
        others, shape = ~np.eye(len(labelled), dtype=bool), (len(labelled), -1)
        return (vectors @ vectors.T)[others].reshape(shape), (subjects[:, None] == subjects)[others].reshape(shape)


def mean_average_precision(scores: np.ndarray, relevant: np.ndarray) -> float:
    ranked = np.take_along_axis(relevant, np.argsort(-scores), axis=1)
    precisions = ranked.cumsum(axis=1) / np.arange(1, ranked.shape[1] + 1)
    return float(((precisions * ranked).sum(axis=1) / ranked.sum(axis=1)).mean())


def main(data: Path) -> None:
    clips = news_boundaries(data) | course_boundaries(data)
    stills, queries = list(archive(data, clips)), list(rebroadcasts(clips))
    print(f"{len(stills)} pictures, {len(queries)} altered frames\n")
    print("| signature | altered frames: own footage first | crash site: shared footage first | same subject: mAP |")
    print("|---|---|---|---|")
    for name, signature_of in (("colour histogram", histogram), ("Newsreel", signature)):
        ranking = PictureRanking(stills, clips, signature_of)
        (own, rest), shared, (scores, alike) = ranking.reuse(queries), ranking.crash_site(), ranking.subjects()
        first = f"{sum(right for right, _ in shared)}/{len(shared)}"
        print(f"| {name} | {np.mean(own > rest):.1%} | {first} | {mean_average_precision(scores, alike):.2f} |")
    print("\n| threshold | passed by | wrongly passed by |\n|---|---|---|")
    print(
        f"| same footage, {SAME_FOOTAGE_SIMILARITY} | {np.mean(own >= SAME_FOOTAGE_SIMILARITY):.0%} of altered frames, "
        f"{sum(right and score >= SAME_FOOTAGE_SIMILARITY for right, score in shared)}/{len(shared)} "
        "of the crash site's | "
        f"other footage, for {np.mean(rest >= SAME_FOOTAGE_SIMILARITY):.0%} of altered frames |"
    )
    print(
        f"| looks alike, {LOOK_ALIKE_SIMILARITY} | "
        f"{np.mean(scores[alike] >= LOOK_ALIKE_SIMILARITY):.0%} of pairs with one subject | "
        f"{np.mean(scores[~alike] >= LOOK_ALIKE_SIMILARITY):.1%} of other pairs |"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
