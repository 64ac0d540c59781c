"""Turns decoded tokens into timed words, and finds the alternatives that the beam search nearly chose."""

from bisect import bisect_left
from itertools import pairwise, takewhile
from operator import eq
from statistics import fmean

from analysis.speech.seams import normalise_word
from analysis.speech.whisper.network import DecodingResult
from analysis.speech.whisper.vocabulary import WhisperVocabulary
from analysis.timeline import Word


def timed_words(decoded: DecodingResult, vocabulary: WhisperVocabulary) -> list[Word]:
    words = []
    for text, places in vocabulary.split_words(decoded.tokens):
        spans = decoded.spans[places[0] : places[-1] + 1]
        # A word has no long pause in it: tokens before one were timed on the wrong side of it.
        start = max([spans[0].start, *(span.start for one, span in pairwise(spans) if span.start - one.end > 0.5)])
        words.append(Word(text, start, spans[-1].end, fmean(decoded.probabilities[place] for place in places)))
    return words


def alternative_words(decoded: DecodingResult, vocabulary: WhisperVocabulary) -> list[Word]:
    """Returns the whole word that each losing hypothesis had where it diverged, at the time of the word that won."""
    spelt, words = vocabulary.split_words(decoded.tokens), timed_words(decoded, vocabulary)
    found: dict[tuple[int, str], Word] = {}
    for tokens, probabilities in decoded.pruned:
        diverged = len(list(takewhile(bool, map(eq, tokens, decoded.tokens))))
        place = bisect_left(spelt, diverged, key=lambda word: word.speech_seconds[-1])
        if place == len(spelt):
            continue
        first = spelt[max(0, place - 1)].speech_seconds[0]
        near = {normalise_word(word.text) for word in spelt[max(0, place - 1) : place + 3]}
        # A losing hypothesis's last word may be unfinished.
        for text, places in vocabulary.split_words(tokens[first:])[:-1][:3]:
            if normalise_word(text) not in near:
                confidence = fmean(probabilities[first + at] for at in places)
                found.setdefault((place, normalise_word(text)), words[place]._replace(text=text, confidence=confidence))
                break
    return [found[key] for key in sorted(found)]
