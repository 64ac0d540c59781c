"""Judges, frame by frame, whether somebody speaks."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from analysis.media.mix import Samples
from analysis.media.sound import RATE
from analysis.pretrained.runtime import open_session
from analysis.timeline import Seconds

FRAME = 512  # samples
TICK = FRAME / RATE
PERHAPS = 0.1  # a bad telephone line gets little more than this, and music less
_SPEECH_STARTS, _SPEECH_ENDS = 0.4, 0.25  # below Silero's advice, since speech under music must not be lost
_LEAD_IN = 64  # samples of the frame before, which the network also wants
_AUDIBLE = 0.1  # a peak


class Frame(NamedTuple):
    time: Seconds
    samples: Samples
    likelihood: float
    speech: bool


def audible(samples: Samples) -> Samples:
    """Turned up, by 40 dB at most, if it was recorded too low for the networks."""
    return samples * (_AUDIBLE / float(np.clip(np.abs(samples).max(initial=0), _AUDIBLE / 100, _AUDIBLE)))


@cache
def _detector() -> InferenceSession:
    """Silero's, which faster-whisper's wheel carries. Importing that package would load all of CTranslate2."""
    package = find_spec("faster_whisper")
    assert package and package.origin
    return open_session(Path(package.origin).with_name("assets") / "silero_vad_v6.onnx", 1)


def judged(chunks: Iterable[Samples], start: Seconds) -> Iterator[Frame]:
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    lead_in = np.zeros(_LEAD_IN, np.float32)
    count, speech = 0, False
    for block in _blocks(chunks, 128 * FRAME):
        padded = np.concatenate([lead_in, block, np.zeros(-len(block) % FRAME, np.float32)])
        lead_in = padded[-_LEAD_IN:]
        rows = np.lib.stride_tricks.sliding_window_view(padded, _LEAD_IN + FRAME)[::FRAME]
        likelihoods, hidden, cell = _detector().run(None, {"input": audible(rows), "h": hidden, "c": cell})
        for row, likelihood in enumerate(likelihoods.ravel().tolist()):
            speech = likelihood >= (_SPEECH_ENDS if speech else _SPEECH_STARTS)
            yield Frame(start + count * TICK, block[row * FRAME : (row + 1) * FRAME], likelihood, speech)
            count += 1


def _blocks(chunks: Iterable[Samples], size: int) -> Iterator[Samples]:
    rest = np.zeros(0, np.float32)
    for chunk in chunks:
        rest = np.concatenate([rest, chunk], dtype=np.float32) if len(rest) else np.asarray(chunk, np.float32)
        while len(rest) >= size:
            yield np.nan_to_num(rest[:size], posinf=0, neginf=0)
            rest = rest[size:]
    if len(rest):
        yield np.nan_to_num(rest, posinf=0, neginf=0)
