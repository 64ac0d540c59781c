"""Measures where clips are cut, on real utterances that are joined by pauses of known place and length.

python -m benchmarks.cuts DATA_FOLDER WORK_FOLDER [--split tune|report]
"""

import argparse
import random
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples
from analysis.media.pauses import Edge, cut_in, find_pause
from analysis.timeline import Seconds, Span, Word
from benchmarks.kept import kept
from benchmarks.speech_data import speaker_clips, transcribed
from studio.voices import silence

UTTERANCES = 40
PAUSE_SECONDS = (0.08, 0.15, 0.25, 0.4, 0.7)
AUDIBLE_SECONDS = 0.03  # of speech that is lost, or that is taken from the neighbour
_BLOCK_SAMPLES = 160


def _trimmed(samples: Samples) -> Samples:
    """Returns an utterance from its first to its last sound within 25 dB of its loudest, at one loudness."""
    power = (samples[: len(samples) // _BLOCK_SAMPLES * _BLOCK_SAMPLES].reshape(-1, _BLOCK_SAMPLES) ** 2).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 10**2.5)
    spoken = samples[loud[0] * _BLOCK_SAMPLES : (loud[-1] + 1) * _BLOCK_SAMPLES]
    return spoken * 0.05 / spoken.std()


def joined(data: Path, split: str) -> tuple[Samples, list[Span]]:
    """Returns the sound of the shortest utterances, and the pauses between them."""
    parts, pauses, at, chance = [], [], 0.0, random.Random(0)
    for clip in sorted(speaker_clips(data, split), key=lambda clip: clip.duration)[:UTTERANCES]:
        speech, pause = _trimmed(clip.samples), chance.choice(PAUSE_SECONDS)
        parts += [speech, silence(pause)]
        at += len(speech) / SAMPLE_RATE + pause
        pauses.append(Span(at - pause, at))
    return np.concatenate(parts), pauses[:-1]


def _bed(count: int, decibels: float) -> Samples:
    """Returns a chord with a beat and some hiss, so many decibels below the speech."""
    time = np.arange(count) / SAMPLE_RATE
    chord = sum(np.sin(2 * np.pi * pitch * time) for pitch in (110, 220, 277, 330, 440, 880))
    bed = (chord + np.random.default_rng(0).normal(0, 0.3, count)) * (1.5 - time * 2 % 1)
    return (bed * 0.05 / bed.std() / 10 ** (decibels / 20)).astype(np.float32)


def by_sound(edge: Edge, sound: Samples) -> Seconds:
    return cut_in(find_pause(edge, [sound[round(edge.heard.start * SAMPLE_RATE) :]]), edge)


METHODS: dict[str, Callable[[Edge, Samples], Seconds]] = {
    "At the words' times": lambda edge, _: edge.at,
    "Padded by 0.15 and 0.25 s": lambda edge, _: edge.time(0.25 if edge.is_end else 0.15),
    "In the pause": by_sound,
}


def edges_at(pauses: list[Span], words: list[Word]) -> list[tuple[Edge, Span]]:
    """Returns the end and the start at each pause, from the two words whose middles lie on either side of it."""
    edges = []
    for before, after in pairwise(Span(word.start, word.end) for word in words):
        for pause in pauses:
            if sum(before) < sum(pause) <= sum(after):
                edges += [(Edge(True, before, after), pause), (Edge(False, after, before), pause)]
    return edges


def faults(edges: list[tuple[Edge, Span]], cuts: list[Seconds]) -> tuple[int, int]:
    """Counts the cuts that lose some of the clip's own speech, and those that take some of its neighbour's."""
    lost = taken = 0
    for (edge, pause), cut in zip(edges, cuts, strict=True):
        near, far = sorted(map(edge.outwards, pause))
        lost += edge.outwards(cut) < near - AUDIBLE_SECONDS
        taken += edge.outwards(cut) > far + AUDIBLE_SECONDS
    return lost, taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    arguments = parser.parse_args()
    sound, pauses = joined(arguments.data, arguments.split)
    words = kept(list[Word], arguments.work / f"{arguments.split}.json", lambda: transcribed(sound, "small").words)
    edges = edges_at(pauses, words)
    print(f"Of {len(edges)} cuts, those that lose own speech, and those that take the neighbour's:")
    for name, method in METHODS.items():
        for decibels in (40, 20, 10):
            mixed = sound + _bed(len(sound), decibels)
            print(name, f"{decibels} dB", *faults(edges, [method(edge, mixed) for edge, _ in edges]), sep="\t")


if __name__ == "__main__":
    main()
