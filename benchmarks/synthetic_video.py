"""Loads real footage with its shot boundaries, and edits programmes from it with known transitions and distractions."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from analysis.media.frames import Picture, decode_frames, to_picture
from analysis.media.probe import probe

# These times are in seconds, and were model-labelled from contact sheets.
NEWS_BOUNDARIES = {
    "ajplus-obama-open-captions.mp4": "14.6~15.5 29.2 77.2~77.9",
    "ap-news-minute.mp4": "3.1~3.7 4.27 5.73 7.33 11.13 13.93 14.6~15.4 30.1~30.9 33.4 36.07 42.2 45.6~46.4 "
    "49.6~50.8 57.07 60.0~60.9",
    "cctv-anchor.mp4": "",
    "cnbc-anchor.mp4": "4.07",
    "crash-site-a.m4v": "1.2 2.57 4.5 6.93 9.33 12.13 15.93~16.0 22.63 26.53 31.33 33.93 37.67 41.37 43.47",
    "crash-site-b.m4v": "6.32 12.96 16.84 21.64 24.56 35.12 37.0 46.32 49.88 56.52 60.56 64.32",
    "cspan-obama.mp4": "",
}
TRANSITION_SHARES = {"cut": 0.3, "dissolve": 0.3, "fade": 0.1, "white": 0.08, "wipe": 0.14, "tiles": 0.08}
FOOTAGE_RATE = 30  # frames a second


class ShotBoundary(NamedTuple):
    start: float
    end: float
    kind: str = ""


def news_boundaries(data: Path) -> dict[Path, list[ShotBoundary]]:
    return {data / "news" / name: _parse_boundaries(labels, 1) for name, labels in NEWS_BOUNDARIES.items()}


def course_boundaries(data: Path) -> dict[Path, list[ShotBoundary]]:
    """Returns the boundaries in the clips of `shots/`, which are labelled by frame number."""
    clips = sorted((data / "shots").glob("*.mp4"))
    return {clip: _parse_boundaries(clip.with_name(f"{clip.stem}_ground.txt").read_text(), 30) for clip in clips}


def _parse_boundaries(labels: str, rate: float) -> list[ShotBoundary]:
    spans = re.findall(r"(\d[\d.]*)(?:~([\d.]+))?", labels)
    return [ShotBoundary(float(a) / rate, float(b or a) / rate, "gradual" if b else "cut") for a, b in spans]


def footage(clips: dict[Path, list[ShotBoundary]], width: int) -> list[list[Picture]]:
    """Returns the frames of each shot that lasts a second or more, at FOOTAGE_RATE."""
    shots: dict[tuple[Path, int], list[Picture]] = {}
    for path, changes in clips.items():
        info = probe(path)
        for time, frame in decode_frames(path, info):
            if not any(change.start - 0.15 < time < change.end + 0.15 for change in changes):
                shot = shots.setdefault((path, sum(change.end < time for change in changes)), [])
                if len(shot) < 15 * FOOTAGE_RATE:
                    shot += [to_picture(frame, info, width)] * max(1, round(FOOTAGE_RATE / info.frame_rate))
    return [shot for shot in shots.values() if len(shot) > FOOTAGE_RATE and shot[0].mean() > 20]


class SyntheticVideo:
    """A synthetic video has random shots joined by random transitions. `changes` fills as the frames are drawn."""

    def __init__(self, shots: list[list[Picture]], seed: int, size: tuple[int, int], rate: int) -> None:
        self.changes: list[ShotBoundary] = []
        self._shots, self._size, self._rate = shots, size, rate
        self._random = np.random.default_rng(seed)

    def frames(self, transitions: int) -> Iterator[Picture]:
        random, (width, height) = self._random, self._size
        ticker = np.full((height // 14, 4 * width, 3), 40, np.uint8)
        cv2.putText(ticker, "MARKETS CLOSE HIGHER AS RATES HOLD * " * 9, (0, height // 18), 0, height / 500, (255,) * 3)
        scrolls, banner = False, None
        for number, frame in enumerate(self._edited(transitions)):
            frame = frame.copy()
            scrolls ^= random.random() < 0.03 / self._rate
            if random.random() < 0.2 / self._rate:
                banner = random.integers(0, 256, 3) if banner is None else None
            if banner is not None:
                frame[height * 76 // 100 : height * 9 // 10, width // 16 : -width // 16] = banner
            if scrolls:
                frame[-len(ticker) :] = np.roll(ticker, -number * width // (6 * self._rate), axis=1)[:, :width]
            yield frame

    def _edited(self, transitions: int) -> Iterator[Picture]:
        random, rate, count = self._random, self._rate, 0
        index = int(random.integers(len(self._shots)))
        take = self._take(self._shots[index])
        for remaining in range(transitions, -1, -1):
            for _ in range(round(rate * random.choice([0.5, 1, 2, 3, 5]) * random.uniform(1, 1.5))):
                count += 1
                yield next(take)
            if not remaining:
                return
            index = (index + int(random.integers(1, len(self._shots)))) % len(self._shots)
            leaving, take = take, self._take(self._shots[index])
            kind = str(random.choice(list(TRANSITION_SHARES), p=list(TRANSITION_SHARES.values())))
            length = 0 if kind == "cut" else round(rate * np.exp(random.uniform(np.log(0.2), np.log(2.2))))
            self.changes.append(ShotBoundary(count / rate, (count + length) / rate, kind))
            order, softness = self._order(kind), random.uniform(0.02, 0.6)
            for share in np.arange(1, length + 1) / (length + 1):
                count += 1
                yield _mixed(next(leaving), next(take), kind, float(share), order, softness)

    def _order(self, kind: str) -> np.ndarray:
        """Returns when, from 0 to 1, each pixel goes over to the new shot."""
        if kind == "tiles":
            order = cv2.resize(self._random.random((3, 5)), self._size, interpolation=cv2.INTER_NEAREST)
        else:
            down, across = np.mgrid[-1 : 1 : self._size[1] * 1j, -1 : 1 : self._size[0] * 1j]
            order = [across, -across, down, across + down, np.maximum(abs(across), abs(down))][self._random.integers(5)]
        return ((order - order.min()) / np.ptp(order)).astype(np.float32)

    def _take(self, shot: list[Picture]) -> Iterator[Picture]:
        """Yields an endless shot, refilmed with pans, zooms, shakes, changing light, flashes, insets and passers-by."""
        random, rate, (width, height) = self._random, self._rate, self._size
        source_height, source_width = shot[0].shape[:2]
        place, speed = random.uniform(0, len(shot)), random.choice([0, 1, 1, 1, 1.6]) * FOOTAGE_RATE / rate
        roams, shakes = random.random() < 0.45, random.choice([0, 0, 0, 0.01, 0.03])
        zoom, tint = random.uniform(0.45, 0.8) if roams or shakes else 1.0, random.uniform(0.85, 1.15, 3)
        phases, paces = random.uniform(0, 7, 4), random.uniform(0.2, [3, 1.5, 1.5, 3])
        dims, flashes = random.choice([0, 0, 0, 0.3]), random.choice([0, 0, 0, 0.8])
        passes = random.uniform(0.3, 3) if random.random() < 0.15 else np.inf
        passer = cv2.resize(self._shots[random.integers(len(self._shots))][0], self._size)[:, : width // 3] // 2
        inset_at = random.uniform(0.3, 3) if random.random() < 0.15 else np.inf
        inset = cv2.resize(passer * 2, (width * 2 // 5, height * 2 // 5))
        flash, abruptness = 0.0, random.choice([1, 2, 3])
        for number in range(10**9):
            time = number / rate
            source = shot[int(abs((place + number * speed) % (2 * len(shot) - 2) - len(shot) + 1))]
            wave = np.clip(abruptness * np.sin(phases + paces * time / abruptness), -1, 1)
            scale = zoom * (1 + 0.2 * roams * wave[2])
            corner = (1 - scale) * np.clip(0.5 + 0.5 * roams * wave[:2] + shakes * random.normal(size=2), 0, 1)
            view = [[scale * source_width / width, 0, corner[0] * source_width]]
            view += [[0, scale * source_height / height, corner[1] * source_height]]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            frame = cv2.warpAffine(source, np.array(view), self._size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            if 0 <= (left := int((time - passes) * width) if time > passes else -1) < width + width // 3:
                covered = frame[:, max(left - width // 3, 0) : left]
                covered[:] = passer[:, -covered.shape[1] :] if 0 < left < width else passer[:, : covered.shape[1]]
            if time > inset_at:
                box, share = (
                    frame[height // 8 :, width // 2 :][: len(inset), : inset.shape[1]],
                    min(2 * (time - inset_at), 1),
                )
                box[:] = cv2.addWeighted(box, 1 - share, inset, share, 0)
            flash = random.uniform(60, 220) if random.random() < flashes / rate else flash * 0.3 ** (30 / rate)
            yield cv2.transform(frame, np.column_stack([np.diag(tint * (1 + dims * wave[3])), [flash] * 3]))


def _mixed(old: Picture, new: Picture, kind: str, share: float, order: np.ndarray, softness: float) -> Picture:
    if kind == "dissolve":
        return cv2.addWeighted(old, 1 - share, new, share, 0)
    if kind in ("fade", "white"):
        left = max(abs(share - 0.5) * 2.2 - 0.1, 0)
        return cv2.convertScaleAbs(old if share < 0.5 else new, alpha=left, beta=(1 - left) * 255 * (kind == "white"))
    weight = np.clip((share * (1 + softness) - order) / softness, 0, 1).astype(np.float32)
    return cv2.blendLinear(old, new, 1 - weight, weight)
