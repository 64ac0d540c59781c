"""Measures the peak memory of recognising a long recording, in the first minutes and at the end. It needs Linux.

python -m benchmarks.speech_memory DATA_FOLDER [--model tiny] [--minutes 360] [--speech 0.25]
"""

import argparse
import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from analysis.cores import threads
from analysis.media.audio import SAMPLE_RATE, decode_audio
from analysis.media.downmix import Samples
from analysis.media.probe import probe
from analysis.speech.recognise import recognise

EARLY_SECONDS = 600


def broadcast(path: Path, seconds: float, speech: float) -> Iterator[Samples]:
    """Yields the newscast again and again, with silence after each showing so that it takes this share of the time."""
    info, given = probe(path), 0.0
    quiet = [np.zeros(SAMPLE_RATE, np.float32)] * round(info.duration * (1 / speech - 1))
    for chunks in cycle((lambda: decode_audio(path, info), lambda: iter(quiet))):
        for chunk in chunks():
            if given >= seconds:
                return
            given += len(chunk) / SAMPLE_RATE
            yield chunk


def peak_megabytes() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="tiny")
    parser.add_argument("--minutes", type=float, default=360)
    parser.add_argument("--speech", type=float, default=0.25)
    options = parser.parse_args()
    early = 0
    chunks = broadcast(options.data / "news/local-newscast.mp3", 60 * options.minutes, options.speech)
    for piece in recognise(chunks, options.model):
        early = peak_megabytes() if piece.until <= EARLY_SECONDS else early
    print("| model | cores | minutes | peak by ten minutes | peak at the end |\n|---|---|---|---|---|")
    print(f"| {options.model} | {threads()} | {options.minutes:.0f} | {early} MB | {peak_megabytes()} MB |")


if __name__ == "__main__":
    main()
