"""Measures banners and names against RapidOCR's own pipeline: python -m benchmarks.screen_text DATA_FOLDER

The labelled frames are played one after another as an H.264 video, and Newsreel gets no hint of where to look.
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2

from analysis.cores import threads
from analysis.media.probe import probe
from analysis.timeline import overlapping
from analysis.vision.analyse import analyse_pictures
from studio.synthetic_media import Video, write_media

SECONDS_PER_STILL = 8
FRAMES_PER_SECOND = 2
# No labelled banner has any of these.
OVERLAY_WORDS = re.compile(r"\b(?:FOX|NEWS|CHANNEL|LIVE|\d?\d:\d\d)\b", re.IGNORECASE)


def words(texts: Iterable[str]) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(texts).upper()))


def newsreel(stills: list, folder: Path) -> list[list[tuple[str, str]]]:
    pictures = [still[..., ::-1] for still in stills for _ in range(SECONDS_PER_STILL * FRAMES_PER_SECOND)]
    path = write_media(folder / "frames.mp4", Video(pictures, rate=FRAMES_PER_SECOND))
    texts = analyse_pictures(path, probe(path), folder).screen_text
    middles = [(number + 0.5) * SECONDS_PER_STILL for number in range(len(stills))]
    return [[(text.role, text.text) for text in overlapping(texts, at, at + 0.1)] for at in middles]


def rapidocr(stills: list, _: Path) -> list[list[tuple[str, str]]]:
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": threads()})
    return [[("", text) for text in engine(still).txts or ()] for still in stills]


def scores(labels: list[list[str]], readings: list[list[tuple[str, str]]]) -> list[str]:
    right = wanted = headlines = false = names = overlay_words = 0
    for (_, banner, name), texts in zip(labels, readings, strict=True):
        right += (words([banner, name]) & words(text for _, text in texts)).total()
        wanted += words([banner, name]).total()
        found = [text for role, text in texts if role == "headline"]
        headlines += bool(banner) and found == [banner]
        false += sum(not words([text]) & words([banner]) for text in found)
        names += sum(bool(name) and name.startswith(text) for role, text in texts if role == "name")
        overlay_words += sum(len(OVERLAY_WORDS.findall(text)) for _, text in texts)
    roles = [
        f"{headlines}/{sum(bool(row[1]) for row in labels)}",
        f"{false}",
        f"{names}/{sum(bool(row[2]) for row in labels)}",
    ]
    has_roles = any(role for texts in readings for role, _ in texts)
    return [f"{right / wanted:.1%} of {wanted}", *(roles if has_roles else "–––"), f"{overlay_words}"]


def main(data: Path) -> None:
    labels = [row.split("\t") for row in (data / "frames" / "labels.tsv").read_text().splitlines()]
    print("| size | reader | banner words right | headlines exact | false headlines | names | logo and clock words |")
    print("|---|---|---|---|---|---|---|")
    for size, title, reader in (
        ((1280, 720), "RapidOCR, its defaults", rapidocr),
        ((1280, 720), "Newsreel", newsreel),
        ((640, 360), "Newsreel", newsreel),
        ((426, 240), "Newsreel", newsreel),
    ):
        stills = [
            cv2.resize(cv2.imread(data / "frames" / row[0]), size, interpolation=cv2.INTER_AREA) for row in labels
        ]
        with tempfile.TemporaryDirectory() as scratch:
            print("|", " | ".join([f"{size[1]}p", title, *scores(labels, reader(stills, Path(scratch)))]), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
