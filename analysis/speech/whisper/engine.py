"""Whisper, with the checks that keep it from dropping or inventing speech."""

from collections.abc import Callable
from statistics import fmean

from analysis.speech.coverage import fitted_to_speech
from analysis.speech.engine import Hints
from analysis.speech.whisper.network import CONTEXT, Network
from analysis.speech.windows import Window
from analysis.timeline import Passage, Transcript, Word, join_words


class Whisper:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._vocabulary = network.vocabulary

    def hear(self, window: Window, hints: Hints, before: Callable[[], Transcript]) -> Transcript:
        encoded = self._network.encode(window.samples)
        language = hints.language or list(self._vocabulary.languages)[int(encoded.languages([])[0].argmax())]
        prompt = self._vocabulary.prompt(language)
        reading = encoded.read(prompt, CONTEXT - len(prompt))
        words = [
            Word(
                text, reading.spans[at[0]].start, reading.spans[at[-1]].end, fmean(reading.probabilities[i] for i in at)
            )
            for text, at in self._vocabulary.spell(reading.tokens)
        ]
        return Transcript(fitted_to_speech(words, window), language, [Passage(language, 0.0, window.duration)])

    def hear_briefly(self, window: Window, hints: Hints) -> str:
        return join_words(self.hear(window, hints, Transcript).words)
