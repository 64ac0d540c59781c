"""Translates English subtitles with a local model. They must be shown as machine translation."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from analysis.errors import NewsreelError
from analysis.pretrained.catalogue import TRANSLATOR
from analysis.summaries.english.compression import fluent, joined
from analysis.summaries.scoring.analysed_story import is_english
from analysis.summaries.subtitles.cues import SubtitleLayout, subtitles
from analysis.text.sentences import sentences
from analysis.timeline import Mark, Passage, Seconds, Transcript, Word, join_words

LANGUAGES = {"fr": "French", "de": "German"}
BATCH_SENTENCES = 32
MAX_OUTPUT_TOKENS = 200


class CannotTranslate(NewsreelError):
    pass


def translated(
    transcript: Transcript,
    language: str,
    cuts: Sequence[Seconds] = (),
    layout: SubtitleLayout | None = None,
) -> list[Passage]:
    """Translates whole sentences, and then cuts them into cues."""
    from analysis.pretrained.seq2seq import Seq2Seq  # the web process needs only LANGUAGES

    if language not in LANGUAGES:
        choices = " or ".join(f"{name} ({code})" for code, name in LANGUAGES.items())
        raise CannotTranslate(f"Subtitles can be translated into {choices}, but not into {language!r}.")
    if not is_english(transcript.language, join_words(transcript.words[:100])):
        raise CannotTranslate("Only English can be translated, and this recording is in another language.")
    spoken = [(words, joined(fluent([word.text for word in words]))) for words in sentences(transcript)]
    spoken = [(words, text) for words, text in spoken if text]
    writer = Seq2Seq(TRANSLATOR)
    words: list[Word] = []
    for first in range(0, len(spoken), BATCH_SENTENCES):
        batch = spoken[first : first + BATCH_SENTENCES]
        prompts = [f"translate English to {LANGUAGES[language]}: {text}" for _, text in batch]
        for (sentence, text), (best, *_) in zip(batch, writer.write(prompts, MAX_OUTPUT_TOKENS, beams=2), strict=True):
            # A model that loops or falls silent leaves the English in place.
            words += _spread(best.text if best.finished and best.text else text, sentence)
    starts = [Mark("paragraph", sentence[0].start) for sentence, _ in spoken]
    return subtitles(Transcript(words, language, marks=starts + transcript.marks), cuts=cuts, layout=layout)


def _spread(text: str, sentence: Sequence[Word]) -> Iterator[Word]:
    """Spreads the translation's words over the sentence's time, each by its length."""
    # French spaces its question marks, which must not start a line.
    for mark in "?!:;»":
        text = text.replace(f" {mark}", f"\u00a0{mark}")
    texts = [word for word in text.split(" ") if word]
    ends = list(accumulate(len(word) + 1 for word in texts))
    start, pace = sentence[0].start, (sentence[-1].end - sentence[0].start) / ends[-1]
    for word, end in zip(texts, ends, strict=True):
        yield Word(word, start + (end - len(word) - 1) * pace, start + end * pace, origin=sentence[0].origin)
