"""Decides what to show where the captions and the recognised speech differ."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rapidfuzz.distance import Indel

from analysis.text.casing import is_known
from analysis.text.numbers import spell_out
from analysis.text.terms import fold, tokens
from analysis.timeline import Word, join_words

# Set by judgement, and checked by the word error rates of benchmarks/alignment.py.
SURE = 0.9  # the recogniser's confidence at which a difference counts against the captions
VERBATIM = 0.03  # share of sure words that differ, below which the captions were made with care
TRUSTED = 0.5  # the confidence at which the recogniser overrules captions that were not
SOUNDS_ALIKE = 0.6
LEFT_OUT = 3  # more spoken words than written ones, from which the captions have skipped or paraphrased
OTHER_PASSAGE = 6  # spoken words in a row without a match, as when a local advert replaces the captioned one


def key_of(word: Word) -> str:
    return re.sub(r"[\W_]", "", fold(word.text)) or word.text


def say_the_same(written: Sequence[Word], spoken: Sequence[Word], language: str) -> bool:
    """`15` and `fifteen`; `health care` and `healthcare`."""

    def spelt(words: Sequence[Word]) -> str:
        said = (spell_out(token, language or "en") for token in tokens(join_words(words)))
        return re.sub(r"\b(?:and|percent|dollars?)\b|\W", "", " ".join(said))

    if "".join(map(key_of, written)) == "".join(map(key_of, spoken)):
        return True
    return bool(re.search(r"\d", join_words([*written, *spoken]))) and spelt(written) == spelt(spoken)


@dataclass(frozen=True)
class Judge:
    language: str
    verbatim: bool
    punctuated: bool
    uses: Counter[str]  # of each written word

    @classmethod
    def of(cls, written: Sequence[Word], agreed: Sequence[Word], disputed: Sequence[Word], language: str) -> "Judge":
        """`agreed` and `disputed` are the spoken words against which the captions have the same, or something else."""
        for_them, against = (sum(word.confidence >= SURE for word in words) for words in (agreed, disputed))
        stops = sum(word.text[-1] in ".?!。？！؟" for word in written)
        return cls(language, against <= VERBATIM * for_them, stops > len(written) // 200, Counter(map(key_of, written)))

    def agreed_text(self, written: Word, spoken: Word, opens_sentence: bool) -> str:
        """The recogniser lends its capitals, which restored case may have missed, and any missing punctuation."""
        if not self.punctuated:
            return spoken.text
        heard = re.sub(r"^\W+|\W+$", "", spoken.text)
        if written.text.islower() and not opens_sentence and heard.lower() in written.text:
            return written.text.replace(heard.lower(), heard)
        return written.text

    def prefers_speech(self, written: Sequence[Word], spoken: Sequence[Word]) -> bool:
        if len(spoken) >= len(written) + LEFT_OUT:
            return True
        confidence = fmean(word.confidence for word in spoken)
        if confidence < TRUSTED or len(written) > 4 * len(spoken):
            return False
        if len(spoken) >= OTHER_PASSAGE:
            return True
        ours, theirs = ("".join(map(key_of, words)) for words in (written, spoken))
        unknown = [word for word in written if self.uses[key_of(word)] == 1 and not is_known(word.text)]
        if self.language == "en" and unknown and len(theirs) > 2 and theirs in ours and ours[: len(theirs)] != theirs:
            return True  # noise on the line, in front of a word
        alike = Indel.normalized_similarity(ours, theirs) >= SOUNDS_ALIKE
        if alike and any(word.text[0].isupper() for word in written):
            return False  # captioners are briefed on names, which the recogniser spells by ear
        return not self.verbatim and (not alike or confidence >= SURE)
