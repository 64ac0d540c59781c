"""Measures how often a two-channel file is judged rightly, on real speech that is laid out in known ways.

python -m benchmarks.sound_layouts DATA_FOLDER [--split tune|report]
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples
from analysis.media.probe import probe
from benchmarks.speech_data import samples_of
from studio.synthetic_media import Audio, write_media

FILES = 20  # of each layout
SECONDS = (10, 30, 60, 120)  # that the files last, in turn
Chance = np.random.Generator
Layout = Callable[[Samples, Samples, Chance], tuple[Samples, Samples]]


def _decibels(chance: Chance, low: float, high: float) -> float:
    return 10 ** (chance.uniform(low, high) / 20)


def _across_a_room(voice: Samples, chance: Chance) -> Samples:
    """Returns a voice as a microphone some metres away has it: late, and with more reverberation than direct sound."""
    times = np.arange(round(chance.uniform(0.2, 0.8) * SAMPLE_RATE))
    response = chance.normal(size=len(times)) * 10 ** (-3 * times / len(times))
    response[0] = np.linalg.norm(response) * _decibels(chance, -8, 0)
    late = np.pad(response / np.linalg.norm(response), (round(chance.uniform(0.002, 0.02) * SAMPLE_RATE), 0))
    return fftconvolve(voice, late)[: len(voice)]


def _taking_turns(one: Samples, other: Samples, chance: Chance) -> tuple[Samples, Samples]:
    """Turns overlap by up to half a second, and the listener puts in a word now and then."""
    gates, at, speaker = np.zeros((2, len(one))), 0, 0
    while at < len(one):
        length = round(chance.uniform(*((2, 6), (3, 20))[speaker]) * SAMPLE_RATE)
        gates[speaker, at : at + length] = 1
        for word in chance.integers(at, at + length, length // (5 * SAMPLE_RATE)):
            gates[1 - speaker, word : word + SAMPLE_RATE // 2] = 1
        at, speaker = at + length + round(chance.uniform(-0.5, 0.7) * SAMPLE_RATE), 1 - speaker
    return one * gates[0], other * gates[1]


def _with_bleed(one: Samples, other: Samples, chance: Chance) -> tuple[Samples, Samples]:
    one, other = _taking_turns(one, other, chance)
    bleed = _decibels(chance, -30, -5)
    return one + bleed * _across_a_room(other, chance), other + bleed * _across_a_room(one, chance)


def _interpreted(floor: Samples, interpreter: Samples, chance: Chance) -> tuple[Samples, Samples]:
    return floor, interpreter + _decibels(chance, -24, -12) * floor


APART: dict[str, Layout] = {
    "Two programmes": lambda one, other, _: (one, other),
    "An interpreter over the quieter original": _interpreted,
}
TOGETHER: dict[str, Layout] = {
    "An interview on two lines": _taking_turns,
    "An interview with bleed": _with_bleed,
    "One voice on a near and a far microphone": lambda one, _, chance: (one, _across_a_room(one, chance)),
    "One voice on two far microphones": lambda one, _, chance: (
        _across_a_room(one, chance),
        _across_a_room(one, chance),
    ),
}


def _stretch(recording: Samples, seconds: int, chance: Chance) -> Samples:
    stretch = np.resize(np.roll(recording, -chance.integers(len(recording))), seconds * SAMPLE_RATE)
    return 0.05 * stretch / stretch.std()


def _recordings(data: Path, split: str) -> list[Samples]:
    half = slice(split == "report", None, 2)
    speech = data / "speech"
    paths = [*sorted(speech.glob("radio-reports/*.mp3"))[:6], *sorted(speech.glob("town-halls/*.mp3"))]
    paths += [*sorted(speech.glob("long-form/*.flac")), *sorted(data.glob("news/*.mp[34]"))]
    languages = [sorted(speech.glob(f"languages/fleurs-{code}-*"))[half] for code in ("de", "es", "fr", "pt")]
    return [*map(samples_of, paths[half]), *(np.concatenate([*map(samples_of, each)]) for each in languages)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    arguments = parser.parse_args()
    recordings, chance = _recordings(arguments.data, arguments.split), np.random.default_rng(len(arguments.split))
    print("| Layout | Should be | Judged so |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, layout in (APART | TOGETHER).items():
            right = 0
            for number in range(FILES):
                pair = (recordings[each] for each in chance.choice(len(recordings), 2, replace=False))
                voices = [_stretch(each, SECONDS[number % len(SECONDS)], chance) for each in pair]
                channels = np.array(layout(*voices, chance)) * [[1], [_decibels(chance, -15, 3)]]
                channels += chance.normal(0, 0.05 * _decibels(chance, -60, -35), channels.shape)
                info = probe(write_media(Path(folder, "layout.wav"), Audio(channels, "pcm_s16le")))
                right += bool(info.other_programmes) == (name in APART)
            print(f"| {name} | {'kept apart' if name in APART else 'mixed'} | {right} of {FILES} |", flush=True)


if __name__ == "__main__":
    main()
