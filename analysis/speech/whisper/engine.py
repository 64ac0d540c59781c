"""Whisper, with the checks that keep it from dropping or inventing speech."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from statistics import fmean

from analysis.speech.coverage import missed_speech, said_in_earnest
from analysis.speech.engine import Hints
from analysis.speech.pieces import in_language, joined, later_by, with_words
from analysis.speech.seams import echoes
from analysis.speech.timing import fitted_to_speech, in_order
from analysis.speech.whisper.languages import language_stretches
from analysis.speech.whisper.network import Encoded, Network, Reading
from analysis.speech.whisper.steering import resembling, with_terms
from analysis.speech.whisper.translation import translation
from analysis.speech.whisper.vocabulary import PUNCTUATION
from analysis.speech.whisper.words import runners_up, words_in
from analysis.speech.windows import Window
from analysis.timeline import Passage, Span, Transcript, Word, join_words, starting_in

_PASSES = 3  # the window, what it missed, and what that missed
_SURE_OF_LANGUAGE = 0.6
# The mean confidence that a reading needs. Sound that was passed over once is more likely a laugh or a jingle,
# and a query is known to be speech.
_LEAST_AT_FIRST, _LEAST_LATER, _LEAST_IN_QUERY = 0.25, 0.45, 0.05
_DOUBT = 0.35  # and so much more if Whisper itself thinks that nobody speaks
_RUN_ON = 30  # words without punctuation: the style of automatic subtitles, which has no capitals either
_WELL_WRITTEN = "Good evening. Here, on Monday, is the news."
# Without an example, Chinese comes in either script and has no punctuation.
_EXAMPLES = {"zh": "好的，我们来看今天的新闻。"}


class Whisper:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._vocabulary = network.vocabulary
        self.languages = list(self._vocabulary.languages) if self._vocabulary.multilingual else ["en"]

    def hear(
        self, window: Window, hints: Hints, language_before: Callable[[], str], passes: int = _PASSES
    ) -> Transcript:
        encoded = self._network.encode(window.samples)
        language = self._fixed_language(hints)
        if not language:
            stretches = language_stretches(window.own(), encoded, self.languages, language_before)
            if len(stretches) > 1 and passes > 1:
                # Whisper skips or translates all but one of a window's languages.
                return self._hear_parts(window, stretches, hints, passes - 1)
            language = max(stretches, key=lambda stretch: stretch.end - stretch.start).text
        heard = self._read(window, encoded, language, hints, _LEAST_AT_FIRST if passes == _PASSES else _LEAST_LATER)
        if heard.words and language != "en":
            heard = replace(heard, translation=translation(self._network, window, encoded, language, heard.words))
        return self._with_missed_speech(heard, window, language, hints, passes - 1) if passes > 1 else heard

    def hear_briefly(self, window: Window, hints: Hints) -> str:
        encoded = self._network.encode(window.samples)
        language = self._fixed_language(hints)
        if not language:
            # A word or two, such as a name, says little of its language. English is then the best guess.
            [chances] = encoded.languages([])
            language = self.languages[int(chances.argmax())] if chances.max() > _SURE_OF_LANGUAGE else "en"
        return join_words(self._read(window, encoded, language, hints, _LEAST_IN_QUERY).words)

    def _fixed_language(self, hints: Hints) -> str:
        return hints.language if self._vocabulary.multilingual else "en"

    def _hear_parts(self, window: Window, parts: Sequence[Passage], hints: Hints, passes: int) -> Transcript:
        """Each part's text is the language that is expected there."""
        pieces = []
        for language, start, end in parts:
            part = window.part(Span(start, end))
            if part.perhaps_spoken:
                pieces.append(later_by(start, self.hear(part, hints, partial(str, language), passes)))
        return joined(pieces)

    def _with_missed_speech(
        self, heard: Transcript, window: Window, language: str, hints: Hints, passes: int
    ) -> Transcript:
        """Whisper stops early or skips ahead, mostly at a change of speaker. Heard alone, such speech is read."""
        own = window.own()
        if not heard.words:
            # The same sound would be read the same way again, so it is cut up.
            spans = own.phrases(max(4.0, own.duration * 0.7))
            return self._hear_parts(own, [Passage(language, *s) for s in spans if len(spans) > 1], hints, passes)
        pieces = [Transcript(alternatives=heard.alternatives, translation=heard.translation)]
        later = heard.words
        for missed in missed_speech(heard.words, own):
            earlier, later = starting_in(later, 0.0, missed.start), starting_in(later, missed.start, window.duration)
            found = self._hear_parts(own, [Passage(language, *own.between_pauses(missed))], hints, passes)
            new = found.words[echoes(earlier, found.words) :]
            new = new[: len(new) - echoes(new, later)]
            pieces += [in_language(earlier, language), with_words(found, new, own.duration)]
        whole = joined([*pieces, in_language(later, language)])
        return replace(whole, words=in_order(whole.words, window))

    def _read(self, window: Window, encoded: Encoded, language: str, hints: Hints, least: float) -> Transcript:
        example = _EXAMPLES.get(language, "")
        reading = encoded.read(self._vocabulary.prompt(language, context=example))
        words = self._words(reading, window)
        if language == "en" and (run := _longest_run(words)) > _RUN_ON:
            again = encoded.read(self._vocabulary.prompt(language, context=_WELL_WRITTEN))
            rewritten = self._words(again, window)
            if _longest_run(rewritten) < run and len(rewritten) > 0.9 * len(words):
                reading, words = again, rewritten
        if not words or fmean(word.confidence for word in words) < least + _DOUBT * reading.no_speech:
            return Transcript()
        if terms := resembling(hints.terms, words, language):
            prompt = self._vocabulary.prompt(language, context=f"{example}{', '.join(terms)}.")
            words = with_terms(terms, words, self._words(encoded.read(prompt), window), language)
        return replace(in_language(words, language), alternatives=runners_up(reading, self._vocabulary))

    def _words(self, reading: Reading, window: Window) -> list[Word]:
        return fitted_to_speech(said_in_earnest(words_in(reading, self._vocabulary), window), window)


def _longest_run(words: Sequence[Word]) -> int:
    runs = groupby(words, lambda word: bool(PUNCTUATION.search(word.text)))
    return max((len(list(run)) for punctuated, run in runs if not punctuated), default=0)
