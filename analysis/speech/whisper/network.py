"""What recognition asks of a Whisper network, whichever library runs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from analysis.media.sound import RATE
from analysis.speech.detector import Samples
from analysis.speech.whisper.vocabulary import Vocabulary
from analysis.timeline import Seconds, Span

FULL = 30.0  # seconds in the windows that Whisper was trained on
STEP = 0.02  # seconds between the encoder's positions
CONTEXT = 448  # tokens that the decoder can hold
_TOKENS_A_SECOND = 30  # more than any script needs
_HOP, _SPAN = 160, 400


class Rival(NamedTuple):
    """A reading that was given up, as far as it went."""

    tokens: Sequence[int]
    probabilities: Sequence[float]


@dataclass(frozen=True)
class Reading:
    tokens: list[int]
    probabilities: list[float]
    spans: list[Span]
    no_speech: float  # how likely it is that nobody speaks
    rivals: list[Rival] = field(default_factory=list)


class Encoded(Protocol):
    """A stretch of sound that has been through the encoder."""

    def languages(self, spans: Sequence[Span]) -> NDArray[np.float32]:
        """The probability of each of the vocabulary's languages: a row for the whole, then one for each span."""

    def read(self, prompt: list[int]) -> Reading: ...


class Network(Protocol):
    vocabulary: Vocabulary

    def encode(self, samples: Samples) -> Encoded: ...


def token_limit(prompt: Sequence[int], duration: Seconds) -> int:
    return min(CONTEXT - len(prompt), 10 + round(_TOKENS_A_SECOND * duration))


def spectrogram(samples: Samples, bins: int, padded_to: Seconds) -> NDArray[np.float32]:
    """Whisper's log-mel features. The filters are sparse, which also keeps BLAS from starting threads of its own."""
    count = 2 * round(padded_to / STEP)
    padded = np.pad(np.pad(samples, (0, _SPAN)), (_SPAN // 2, 0), "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _SPAN)[::_HOP][:count]
    spectrum = fft.rfft(frames * np.hanning(_SPAN + 1)[:-1].astype(np.float32))
    power = np.zeros((bins, count), np.float32)
    power[:, : len(frames)] = _mel_filters(bins) @ (spectrum.real**2 + spectrum.imag**2).T
    level = np.log10(np.maximum(power, 1e-10))
    return ((np.maximum(level, level.max() - 8) + 4) / 4)[None]


@cache
def _mel_filters(bins: int) -> Any:
    """Triangles of equal area on Slaney's scale, which is linear below 1 kHz and logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / growth, bins + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(growth * (mels - 15)))
    hertz = fft.rfftfreq(_SPAN, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return sparse.csr_array([np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners], dtype=np.float32)
