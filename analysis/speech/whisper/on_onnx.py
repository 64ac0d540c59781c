"""Whisper on ONNX Runtime. Running the decoder step by step gives word times and languages with no further pass."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.media.mix import Samples
from analysis.media.sound import RATE
from analysis.pretrained.runtime import open_session
from analysis.pretrained.whisper.published import Shape
from analysis.speech.whisper.alignment import token_spans
from analysis.speech.whisper.network import FULL, STEP, Reading, Rival, spectrogram, token_limit
from analysis.speech.whisper.search import WIDTH, Beam, Prediction, search
from analysis.speech.whisper.vocabulary import Vocabulary
from analysis.timeline import Seconds, Span

Floats = NDArray[np.float32]
# In positions; checked with benchmarks/speech_accuracy.py.
_KEPT_AFTER_SOUND, _SILENCE_STRIDE, _KEPT_AT_END = 25, 7, 10
_HIDDEN = np.float32(-1e9)  # added to an attention score


class OnnxNetwork:
    def __init__(self, folder: Path, thread_count: int) -> None:
        self.vocabulary = Vocabulary(folder)
        self.shape = Shape.saved_in(folder)
        self.encoder = open_session(folder / "encoder.onnx", thread_count)
        self.decoder = open_session(folder / "decoder.onnx", thread_count)
        self.allowed = np.zeros(self.vocabulary.end + 1, np.float32)
        self.allowed[self.vocabulary.unspeakable] = -np.inf

    def encode(self, samples: Samples) -> "OnnxEncoded":
        positions, counts = _positions(len(samples) / RATE)
        log_counts = np.log(counts, dtype=np.float32)
        mel = spectrogram(samples, self.shape.mel_bins, len(positions) * STEP)
        memory = self.encoder.run(None, {"mel": mel, "positions": positions, "log_counts": log_counts[:, None]})
        names = [output.name for output in self.encoder.get_outputs()]
        return OnnxEncoded(self, dict(zip(names, memory, strict=True)), log_counts, len(samples) / RATE)


def _positions(duration: Seconds) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The positions of a window that are worth computing, and how many each stands for.

    The silence that pads a sound is much the same all along, so a sample of it does, if attention counts it in
    full. Without the silence, or without the window's very end, the decoder loops.
    """
    whole = round(FULL / STEP)
    thin_from = min(whole, round(duration / STEP) + _KEPT_AFTER_SOUND)
    thin_to = max(thin_from, whole - _KEPT_AT_END)
    firsts = np.r_[:thin_from, thin_from:thin_to:_SILENCE_STRIDE, thin_to:whole]
    counts = np.diff(firsts, append=whole)
    return firsts + (counts - 1) // 2, counts


def _softmax(logits: Floats) -> Floats:
    """SciPy's would add a tenth of a second to every start."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _urge_to_punctuate(words: int) -> float:
    """Whisper may slip into the style of automatic subtitles, with no capitals or stops. One stop brings it back."""
    return min(max(0.0, 0.2 * (words - 16)), 4.0)


class OnnxEncoded:
    def __init__(
        self, network: OnnxNetwork, memory: dict[str, NDArray[Any]], log_counts: Floats, duration: Seconds
    ) -> None:
        self.network = network
        self.memory = memory
        self.log_counts = log_counts
        self.sounding = min(len(log_counts), max(1, round(duration / STEP)))

    def languages(self, spans: Sequence[Span]) -> Floats:
        """Asks once for each span, with the rest of the sound hidden from the decoder."""
        vocabulary, count = self.network.vocabulary, len(spans) + 1
        audible = np.tile(self.log_counts, (count, 1))
        for row, span in enumerate(spans, 1):
            audible[row, : round(span.start / STEP)] = audible[row, round(span.end / STEP) : self.sounding] = _HIDDEN
        logits = _Decoding(self, count).feed([vocabulary.start] * count, [[]] * count, range(count), audible)
        return _softmax(logits[:, list(vocabulary.languages.values())])

    def read(self, prompt: list[int]) -> Reading:
        most_tokens = token_limit(prompt, self.sounding * STEP)
        vocabulary, allowed = self.network.vocabulary, self.network.allowed
        decoding = _Decoding(self, len(prompt) + WIDTH * most_tokens)
        asked = [prompt.index(vocabulary.start), len(prompt) - 1]
        at_start, opening = decoding.feed(prompt, [range(place) for place in range(len(prompt))], asked)

        def advance(beams: Sequence[Beam]) -> list[Prediction]:
            first = len(decoding.looks)
            histories = [[*range(len(prompt) - 1), *beam.slots] for beam in beams]
            logits = decoding.feed([beam.tokens[-1] for beam in beams], histories, range(len(beams)))
            logits = logits[:, : len(allowed)] + allowed
            for row, beam in zip(logits, beams, strict=True):
                row[vocabulary.pauses] += _urge_to_punctuate(vocabulary.words_since_punctuation(beam.tokens))
            return [Prediction(slot, row) for slot, row in enumerate(logits, first)]

        first_logits = opening[: len(allowed)] + allowed
        first_logits[vocabulary.end] = -np.inf
        best, lost = search(Prediction(len(prompt) - 1, first_logits), advance, vocabulary.end, most_tokens)
        count = len(best.tokens) - (best.tokens[-1] == vocabulary.end)
        return Reading(
            list(best.tokens[:count]),
            np.exp(best.chances[:count]).tolist(),
            token_spans(np.stack([decoding.looks[slot] for slot in best.slots]))[:count],
            float(_softmax(at_start)[vocabulary.no_speech]),
            [Rival(beam.tokens, np.exp(beam.chances).tolist()) for beam in lost],
        )


class _Decoding:
    """Every token that is fed takes the next slot of one cache. Rival readings share it, each seeing its own slots."""

    def __init__(self, encoded: OnnxEncoded, slots: int) -> None:
        self._encoded = encoded
        shape = encoded.network.shape
        self._cache = np.empty((2 * shape.decoder_layers, slots, shape.width), np.float32)
        self.looks: list[Floats] = []

    def feed(
        self, tokens: list[int], histories: Sequence[Sequence[int]], asked: Sequence[int], audible: Floats | None = None
    ) -> Floats:
        """The logits that follow the `asked` ones of the tokens, given the slots of the tokens before each."""
        encoded = self._encoded
        past, count = len(self.looks), len(tokens)
        visible = np.full((count, past + count), _HIDDEN)
        for row, history in enumerate(histories):
            visible[row, [*history, past + row]] = 0
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "positions": np.array([[len(history) for history in histories]], np.int64),
            "asked": np.array(asked, np.int64),
            "visible": visible[None, None],
            "audible": (encoded.log_counts[None] if audible is None else audible)[:, None],
            **{f"past_{number}": part[None, :past] for number, part in enumerate(self._cache)},
            **encoded.memory,
        }
        logits, self._cache[:, past : past + count], looks = encoded.network.decoder.run(None, inputs)
        self.looks.extend(looks[:, :, 0, : encoded.sounding].swapaxes(0, 1))
        return logits[0]
