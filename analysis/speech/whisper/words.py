"""From a reading's tokens to timed words, and to the words that it nearly chose."""

from bisect import bisect_left
from itertools import pairwise, takewhile
from operator import eq
from statistics import fmean

from analysis.speech.seams import bare
from analysis.speech.whisper.network import Reading
from analysis.speech.whisper.vocabulary import Vocabulary
from analysis.timeline import Word


def words_in(reading: Reading, vocabulary: Vocabulary) -> list[Word]:
    words = []
    for text, places in vocabulary.spell(reading.tokens):
        spans = reading.spans[places[0] : places[-1] + 1]
        # A word has no long pause in it: tokens before one were timed on the wrong side of it.
        start = max([spans[0].start, *(span.start for one, span in pairwise(spans) if span.start - one.end > 0.5)])
        words.append(Word(text, start, spans[-1].end, fmean(reading.probabilities[place] for place in places)))
    return words


def runners_up(reading: Reading, vocabulary: Vocabulary) -> list[Word]:
    """The whole word that each rival had where it parted from the reading, at the time of the word that won."""
    spelt, words = vocabulary.spell(reading.tokens), words_in(reading, vocabulary)
    found: dict[tuple[int, str], Word] = {}
    for tokens, probabilities in reading.rivals:
        parted = len(list(takewhile(bool, map(eq, tokens, reading.tokens))))
        place = bisect_left(spelt, parted, key=lambda word: word.spoken[-1])
        if place == len(spelt):
            continue
        first = spelt[max(0, place - 1)].spoken[0]
        near = {bare(word.text) for word in spelt[max(0, place - 1) : place + 3]}
        # A rival's last word may be unfinished.
        for text, places in vocabulary.spell(tokens[first:])[:-1][:3]:
            if bare(text) not in near:
                confidence = fmean(probabilities[first + at] for at in places)
                found.setdefault((place, bare(text)), words[place]._replace(text=text, confidence=confidence))
                break
    return [found[key] for key in sorted(found)]
