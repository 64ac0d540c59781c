"""Measures shot boundary detection against PySceneDetect: python -m benchmarks.shots DATA_FOLDER [--speed]"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from analysis.media.probe import probe
from analysis.vision.analyse import analyse_pictures, frames_to_analyse
from analysis.vision.shots.thumbnails import thumbnail
from analysis.vision.shots.transitions import TransitionDetector
from benchmarks.synthetic_video import ShotBoundary, SyntheticVideo, course_boundaries, footage, news_boundaries
from studio.synthetic_media import Video, write_media

TOLERANCE_SECONDS = 3.01 / 30  # three frames
TIMED_RUNS = 2
SEEDS = range(1000, 1006)
TRANSITIONS_PER_PROGRAMME = 25


def newsreel(path: Path) -> list[float]:
    detector = TransitionDetector()
    seen = [
        found for at, frame in frames_to_analyse(path, probe(path)) for found in detector.feed(at, thumbnail(frame))
    ]
    return [transition.at for transition in seen + detector.finish()]


def pyscenedetect(path: Path) -> list[float]:
    import scenedetect

    return [start.seconds for start, _ in scenedetect.detect(str(path), scenedetect.AdaptiveDetector())[1:]]


DETECTORS: dict[str, Callable[[Path], list[float]]] = {"Newsreel": newsreel, "PySceneDetect": pyscenedetect}


def matched(found: Sequence[float], changes: Sequence[ShotBoundary]) -> tuple[list[ShotBoundary], list[float]]:
    """Returns the boundaries that were found, and the false alarms. A detection serves one boundary only."""
    spare, hits = sorted(found), []
    for change in sorted(changes, key=lambda change: change.end):
        if near := [at for at in spare if change.start - TOLERANCE_SECONDS <= at <= change.end + TOLERANCE_SECONDS]:
            spare.remove(near[0])
            hits.append(change)
    return hits, spare


def synthetic_clips(data: Path, folder: Path) -> dict[Path, list[ShotBoundary]]:
    shots, clips = footage(course_boundaries(data), 352), {}
    for seed in SEEDS:
        programme = SyntheticVideo(shots, seed, (256, 144), 30)
        video = Video(
            (frame[..., ::-1] for frame in programme.frames(TRANSITIONS_PER_PROGRAMME)), rate=30, options={"g": "60"}
        )
        clips[write_media(folder / f"{seed}.mp4", video)] = programme.changes
    return clips


def accuracy(data: Path, folder: Path) -> None:
    print("| clips | detector | precision | recall | F1 | found |\n|---|---|---|---|---|---|")
    sets = {
        "`shots/`": course_boundaries(data),
        "generated": synthetic_clips(data, folder),
        "`news/`": news_boundaries(data),
    }
    for title, clips in sets.items():
        kinds = Counter(change.kind for changes in clips.values() for change in changes)
        for name, detector in DETECTORS.items():
            results = [matched(detector(path), changes) for path, changes in clips.items()]
            hits = Counter(change.kind for found, _ in results for change in found)
            right, claimed = hits.total(), hits.total() + sum(len(false) for _, false in results)
            scores = right / claimed, right / kinds.total(), 2 * right / (claimed + kinds.total())
            by_kind = ", ".join(f"{kind} {hits[kind]}/{count}" for kind, count in sorted(kinds.items()))
            print(f"| {title} | {name} |", *(f"{score:.2f} |" for score in scores), f"{by_kind} |")


def speed(data: Path, folder: Path) -> None:
    jobs = {
        "PySceneDetect": pyscenedetect,
        "Newsreel, shots": newsreel,
        "Newsreel, all of `analyse_pictures`": lambda path: analyse_pictures(path, probe(path), folder),
    }
    sets = {"`shots/`": list(course_boundaries(data))}
    sets["720p clips of `news/`"] = [path for path in news_boundaries(data) if probe(path).height == 720]
    for job in jobs.values():
        job(data / "news" / "cnbc-anchor.mp4")  # loads libraries and models
    print(
        "| clips | job | seconds | CPU seconds | times real time | against PySceneDetect |\n|---|---|---|---|---|---|"
    )
    for title, clips in sets.items():
        duration, taken = sum(probe(path).duration for path in clips), {}
        for name, job in jobs.items():
            taken[name], used = min(_timed(job, clips) for _ in range(TIMED_RUNS))
            print(f"| {title} | {name} | {taken[name]:.2f} | {used:.2f} | {duration / taken[name]:.0f} |", end=" ")
            print(f"{taken['PySceneDetect'] / taken[name]:.1f}× |")


def _timed(job: Callable[[Path], object], clips: list[Path]) -> tuple[float, float]:
    started, used = time.perf_counter(), time.process_time()
    for path in clips:
        job(path)
    return time.perf_counter() - started, time.process_time() - used


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (speed if arguments.speed else accuracy)(arguments.data, Path(scratch))
