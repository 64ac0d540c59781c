"""What recognition asks of a Whisper network, whichever library runs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from analysis.media.mix import Samples
from analysis.pretrained.mel import SPAN, mel_power
from analysis.speech.whisper.vocabulary import Vocabulary
from analysis.timeline import Seconds, Span

FULL = 30.0  # seconds in the windows that Whisper was trained on
STEP = 0.02  # seconds between the encoder's positions
CONTEXT = 448  # tokens that the decoder can hold
_TOKENS_A_SECOND = 30  # more than any script needs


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
    """Whisper's log-mel features."""
    power = np.zeros((bins, 2 * round(padded_to / STEP)), np.float32)
    sounding = mel_power(np.pad(np.pad(samples, (0, SPAN)), (SPAN // 2, 0), "reflect"), bins)[: power.shape[1]]
    power[:, : len(sounding)] = sounding.T
    level = np.log10(np.maximum(power, 1e-10))
    return ((np.maximum(level, level.max() - 8) + 4) / 4)[None]
