"""Sends clean speech down simulated lines: a telephone, a lossy codec, a noisy street, music, a hall, a microphone."""

import io
from collections.abc import Callable

import av
import numpy as np
from numpy.typing import NDArray
from scipy import signal

from analysis.media.audio import SAMPLE_RATE
from analysis.media.downmix import Samples

Chance = np.random.Generator
Line = Callable[[Samples, Chance], Samples]


def microphone(samples: Samples, chance: Chance) -> Samples:
    """Colours the sound by a smooth random curve, of some 4 dB either way."""
    hertz = np.array([0, 100, 200, 400, 800, 1600, 3200, 5600, 8000])
    curve = signal.firwin2(257, hertz, 10 ** (chance.normal(0, 4, len(hertz)) / 20), fs=SAMPLE_RATE)
    return signal.fftconvolve(samples, curve, "same").astype(np.float32)


def telephone(samples: Samples, chance: Chance) -> Samples:
    """Keeps 300 to 3,400 Hz, in the eight bits of G.711."""
    band = signal.sosfilt(signal.butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos"), samples)
    narrow = signal.resample_poly(band, 1, 2)
    narrow /= max(np.abs(narrow).max(), 1e-6)
    steps = np.round(127 * np.log1p(255 * np.abs(narrow)) / np.log(256))
    restored = 0.5 * np.sign(narrow) * np.expm1(steps / 127 * np.log(256)) / 255
    return signal.resample_poly(restored, 2, 1)[: len(samples)].astype(np.float32)


def codec(samples: Samples, chance: Chance) -> Samples:
    """Encodes as MP3 at 16 kbit/s."""
    file = io.BytesIO()
    with av.open(file, "w", "mp3") as container:
        stream = container.add_stream("libmp3lame", SAMPLE_RATE, layout="mono", bit_rate=16_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r") as decoded:
        return np.concatenate([frame.to_ndarray()[0] for frame in decoded.decode(audio=0)])[: len(samples)]


def street(samples: Samples, chance: Chance) -> Samples:
    """Adds a rumble or a hiss, 10 to 20 dB under the speech."""
    noise = signal.lfilter([1], [1, -chance.uniform(0.5, 0.98)], chance.normal(size=len(samples)))
    return _over(samples, noise, chance)


def music(samples: Samples, chance: Chance) -> Samples:
    """Adds a plucked chord every half second, 10 to 20 dB under the speech."""
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    pitches = 110 * 2 ** (chance.integers(0, 30, (len(samples) // len(time) + 1, 3, 1, 1)) / 12)
    harmonics = np.arange(1, 5)[:, None]
    chords = (np.sin(2 * np.pi * pitches * harmonics * time) / harmonics).sum(axis=(1, 2)) * np.exp(-3 * time)
    return _over(samples, chords.ravel()[: len(samples)], chance)


def _over(samples: Samples, noise: NDArray[np.float64], chance: Chance) -> Samples:
    return (samples + noise * samples.std() / noise.std() * 10 ** (-chance.uniform(10, 20) / 20)).astype(np.float32)


def hall(samples: Samples, chance: Chance) -> Samples:
    """Adds reverberation that dies away in 0.3 to 0.8 s, and is 3 to 12 dB under the direct sound."""
    length = round(chance.uniform(0.3, 0.8) * SAMPLE_RATE)
    response = chance.normal(size=length) * np.logspace(0, -3, length)
    response *= 10 ** (-chance.uniform(3, 12) / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response)[: len(samples)].astype(np.float32)


LINES: dict[str, Line] = {line.__name__: line for line in (microphone, telephone, codec, street, music, hall)}
