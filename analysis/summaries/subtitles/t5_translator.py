"""Translates English into French or German with a T5."""

import re
from collections.abc import Sequence

from rapidfuzz.fuzz import ratio

from analysis.pretrained.catalogue import TRANSLATOR, Model
from analysis.pretrained.seq2seq import Seq2Seq, Written
from analysis.text.language import language_names

MAX_TOKENS = 200
BEAMS = 6
# These two were chosen by reading translations of sentences about uncommon things.
COGNATE_BONUS = 4.0  # in log-probability, for each rare word that a translation keeps
MIN_LIKENESS = 0.6  # of the letters of two words that are cognates


def t5_translations(sentences: Sequence[str], target: str, model: Model = TRANSLATOR) -> list[str]:
    """Returns unchecked translations. One is empty if the model looped.

    T5 guesses at a word that it has hardly seen, so that one animal becomes another. Where it is torn, the
    translation wins whose word looks like the English one, since a reader can still make that out.
    """
    t5 = Seq2Seq(model)

    def best(sentence: str, proposed: Sequence[Written]) -> str:
        # A rare word takes more than one token, besides the one that ends a text.
        rare = [word for word in re.findall(r"\b[a-z]{5,}", sentence) if t5.length(word) > 2]
        scores = {
            text: score + COGNATE_BONUS * sum(_likeness(word, text) for word in rare) / t5.length(text)
            for text, score, finished in reversed(proposed)
            if finished
        }
        return max(scores, key=scores.__getitem__, default="")

    prompts = [f"translate English to {language_names()[target]}: {sentence}" for sentence in sentences]
    return list(map(best, sentences, t5.write(prompts, MAX_TOKENS, BEAMS)))


def _likeness(word: str, text: str) -> float:
    """Returns 1 if the text has this word, and 0 if it has no cognate of it."""
    nearest = max((ratio(word, other) / 100 for other in re.findall(r"\w+", text.lower())), default=0)
    return max(0, nearest - MIN_LIKENESS) / (1 - MIN_LIKENESS)
