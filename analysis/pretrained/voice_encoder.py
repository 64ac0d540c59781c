"""Converts Resemblyzer's voice encoder (three LSTM layers over 40 mel bands) without PyTorch, and runs it."""

import pickle
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from analysis.pretrained.catalogue import VOICE_ENCODER
from analysis.pretrained.mel import FFT_SAMPLES, mel_power
from analysis.pretrained.runtime import open_session
from analysis.pretrained.store import converted

# These are for sound as it is and for cleaned sound. benchmarks/training/voices.py writes them.
WEIGHTS_FILES = [Path(__file__).with_name(f"{kind}voice_whitening.npz") for kind in ("", "cleaned_")]
MEL_BANDS = 40
EMBEDDING_DIMENSIONS = 256
WINDOW_FRAMES = 160  # the 1.6 s on which it was trained
TARGET_RMS = 10 ** (-30 / 20)  # -30 dB; its mel bands are not logarithmic, so the level matters

# These were chosen on the tuning voices of benchmarks/voiceprints.py.
NOISE_PERCENTILE = 20  # of a band's power in a clip, which stands for its noise
NOISE_FACTOR = 3.0
ECHO_FRAMES = range(5, 10)  # by which an echo follows the sound
ECHO_FACTOR = 0.1
KEPT_SHARE = 0.01  # of the power, at least


def embed_voices(clips: Sequence[NDArray[np.float32]], cleaned: bool = False) -> NDArray[np.float32]:
    """Returns one unit vector for each clip of 16 kHz sound.

    The directions in which one voice varies with its words and its line count for less (WCCN, by Hatch et al. 2006).
    Cleaning helps to know a voice in another recording. Within one, the background helps to tell speakers apart.
    """
    mean, whitening = _whitening(cleaned)
    return l2_normalise((encode_voices(clips, cleaned) - mean) @ whitening)


@cache
def _whitening(cleaned: bool) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.load(WEIGHTS_FILES[cleaned]) as stored:
        return stored["mean"], stored["whitening"].astype(np.float32)


def encode_voices(clips: Sequence[NDArray[np.float32]], cleaned: bool) -> NDArray[np.float32]:
    """Returns the mean of the network's own vectors for each clip."""
    mels = (_cleaned(mel) if cleaned else mel for mel in map(_mel, clips))
    windows = [(number, window) for number, mel in enumerate(mels) for window in _windows(mel)]
    # A short clip is repeated to fill its window. Cut short, the network gives all voices much the same vector.
    batch = np.stack([np.resize(window, (WINDOW_FRAMES, MEL_BANDS)) for _, window in windows], axis=1).astype(
        np.float32
    )
    vectors = np.zeros((len(clips), EMBEDDING_DIMENSIONS), np.float32)
    numbers = [number for number, _ in windows]
    np.add.at(vectors, numbers, l2_normalise(voice_encoder().run(None, {"mel": batch})[0][0]))
    return vectors / np.bincount(numbers).astype(np.float32)[:, None]


@cache
def voice_encoder() -> InferenceSession:
    return open_session(converted(VOICE_ENCODER, "onnx3", _convert) / "model.onnx")


def l2_normalise(vectors: NDArray[Any]) -> NDArray[Any]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _mel(clip: NDArray[np.float32]) -> NDArray[np.float32]:
    level = float(np.sqrt(np.square(clip).sum() / max(len(clip), 1)))
    return mel_power(np.pad(clip * (TARGET_RMS / max(level, 1e-5)), FFT_SAMPLES // 2), MEL_BANDS)


def _cleaned(mel: NDArray[np.float32]) -> NDArray[np.float32]:
    """Takes away steady noise, music and a room's echo (spectral subtraction), which the network hears as the voice."""
    earlier = np.pad(mel, ((ECHO_FRAMES[-1], 0), (0, 0)))
    echo = np.mean([earlier[ECHO_FRAMES[-1] - delay :][: len(mel)] for delay in ECHO_FRAMES], axis=0)
    noise = np.percentile(mel, NOISE_PERCENTILE, axis=0)
    voice = np.maximum(mel - NOISE_FACTOR * noise - ECHO_FACTOR * echo, KEPT_SHARE * mel)
    return voice * (mel.sum() / max(voice.sum(), 1e-12))


def _windows(mel: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    count = max(1, round(len(mel) / WINDOW_FRAMES + 0.3))
    return [
        mel[start : start + WINDOW_FRAMES]
        for start in np.linspace(0, max(len(mel) - WINDOW_FRAMES, 0), count, dtype=int)
    ]


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]


class _WeightsOnlyUnpickler(pickle.Unpickler):
    """A pickle can call any function that it names. This one may name only what a table of tensors needs."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            ("collections", "OrderedDict"): OrderedDict,
            ("torch", "FloatStorage"): None,
            ("torch._utils", "_rebuild_tensor_v2"): lambda storage, offset, shape, *_: _Tensor(storage, offset, shape),
        }
        if (module, name) not in allowed:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a file of weights")
        return allowed[module, name]

    def persistent_load(self, identity: tuple[Any, ...]) -> str:
        return identity[2]


def read_weights(file: BinaryIO) -> dict[str, NDArray[np.float32]]:
    """Reads PyTorch's legacy format: three pickles of header, the checkpoint, its storages' keys, and their bytes."""
    *_, checkpoint, keys = (_WeightsOnlyUnpickler(file).load() for _ in range(5))
    storages = {key: np.frombuffer(file.read(4 * int.from_bytes(file.read(8), "little")), "<f4") for key in keys}
    return {
        name: storages[storage][offset : offset + int(np.prod(shape))].reshape(shape)
        for name, (storage, offset, shape) in checkpoint["model_state"].items()
    }


def _convert(published: Path, target: Path) -> None:
    from analysis.pretrained.onnx_graph import Graph

    with (published / "pretrained.pt").open("rb") as file:
        weights = read_weights(file)
    graph = Graph(weights)

    def gates(name: str) -> NDArray[np.float32]:
        entry, forget, cell, output = np.split(weights[f"lstm.{name}"], 4)
        return np.concatenate([entry, output, forget, cell])[None]  # ONNX's order

    state = graph.input("mel", np.float32, [WINDOW_FRAMES, "clips", MEL_BANDS])
    for layer in range(3):
        bias = np.concatenate([gates(f"bias_ih_l{layer}"), gates(f"bias_hh_l{layer}")], axis=1)
        parts = gates(f"weight_ih_l{layer}"), gates(f"weight_hh_l{layer}"), bias
        if layer:
            state = graph.lstm(state, *parts)
        else:  # eight bits cannot hold the range of the mel bands
            state = graph.node("LSTM", state, *map(graph.constant, parts), hidden_size=EMBEDDING_DIMENSIONS)
        state = graph.node("Squeeze", state, graph.constant(np.array([1])))
    state = graph.node("Gather", state, graph.constant(np.array([-1])), axis=0)
    state = graph.node("MatMul", state, graph.constant(weights["linear.weight"].T))
    graph.save(target / "model.onnx", result=graph.node("Relu", graph.node("Add", state, graph.weight("linear.bias"))))
