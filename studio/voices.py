"""Synthesises speech with Piper, for the sample newscast, the tests and the benchmarks."""

import wave
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from piper import PiperVoice, SynthesisConfig
from piper.phonemize_espeak import ESPEAK_DATA_DIR
from scipy.signal import resample_poly

from analysis.pretrained.catalogue import Model
from analysis.pretrained.runtime import open_session
from analysis.pretrained.store import converted
from analysis.text.phonemes import short_data_path

SAMPLE_RATE = 16_000  # Hz
VOICES = {
    "linda": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "john": "en/en_US/john/medium/en_US-john-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}


@cache
def _load(voice: str) -> PiperVoice:
    def keep(published: Path, target: Path) -> None:
        for suffix in (".onnx", ".onnx.json"):
            (target / f"voice{suffix}").write_bytes((published / f"{VOICES[voice]}{suffix}").read_bytes())

    model = converted(Model("rhasspy/piper-voices", files=(f"{VOICES[voice]}.onnx*",)), voice, keep) / "voice.onnx"
    piper = PiperVoice.load(model, espeak_data_dir=short_data_path(ESPEAK_DATA_DIR))
    piper.session = open_session(model)
    return piper


@cache
def say(text: str, voice: str = "linda") -> NDArray[np.float32]:
    """Returns mono samples at 16 kHz. Piper's random variation is off, so the same text always sounds the same."""
    piper = _load(voice)
    pause = np.zeros(piper.config.sample_rate // 4, np.float32)
    chunks = piper.synthesize(text, SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0))
    samples = np.concatenate([part for chunk in chunks for part in (chunk.audio_float_array, pause)])
    return (0.8 * resample_poly(samples, SAMPLE_RATE, piper.config.sample_rate)).astype(np.float32)


def silence(seconds: float) -> NDArray[np.float32]:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def write_wav(path: Path, *parts: NDArray[Any]) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.clip(np.concatenate(parts), -1, 1) * 32767).astype("<i2").tobytes())
    return path
