"""Learns how one voice's vectors vary with its words and its line: `python -m benchmarks.training.voices DATA_FOLDER`.

It reads the tuning half of the LibriSpeech voices, and takes each FLEURS clip for a voice.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples
from analysis.pretrained.voice_encoder import WEIGHTS_FILES, encode_voices
from benchmarks.conversations import audiobook_clips, trim_silence
from benchmarks.lines import LINES, Chance, microphone
from benchmarks.speech_data import samples_of
from benchmarks.training.sources import checked

SPEEDS = (9, 10, 11)  # in tenths; a voice at another speed counts as another voice
PIECE_SECONDS = 1.6
SHRINKAGE = 0.5  # of the mean variance, added in every direction; chosen with benchmarks/speakers.py


def _versions(samples: Samples, chance: Chance) -> Iterator[Samples]:
    yield samples
    for line in LINES.values():
        yield line(microphone(samples, chance), chance)


def _vectors(clips: Sequence[Samples], chance: Chance, cleaned: bool) -> NDArray[np.float32]:
    versions = (version for clip in clips for version in _versions(clip, chance))
    counted = ((version, max(round(len(version) / SAMPLE_RATE / PIECE_SECONDS), 1)) for version in versions)
    return np.concatenate([encode_voices(np.array_split(version, count), cleaned) for version, count in counted])


def train(data: Path, cleaned: bool) -> None:
    voices = [
        *audiobook_clips(data, "tuning").values(),
        *([path] for path in sorted(data.glob("speech/languages/*.ogg"))),
    ]
    chance, vectors = np.random.default_rng(0), []
    for paths in voices:
        clips = [trim_silence(samples_of(path)) for path in paths]
        for speed in SPEEDS:
            vectors.append(
                _vectors([resample_poly(clip, 10, speed).astype(np.float32) for clip in clips], chance, cleaned)
            )
    within = np.cov(np.concatenate([own - own.mean(axis=0) for own in vectors]).T)
    variances, directions = np.linalg.eigh(within)
    whitening = directions / np.sqrt(variances + SHRINKAGE * variances.mean()) @ directions.T
    mean = np.mean([own.mean(axis=0) for own in vectors], axis=0)
    np.savez_compressed(WEIGHTS_FILES[cleaned], mean=mean, whitening=whitening.astype(np.float16))


if __name__ == "__main__":
    folder = checked(sys.argv[1], "voices")
    train(folder, cleaned=False)
    train(folder, cleaned=True)
