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

# These were set by judgement, and checked by the word error rates of benchmarks/alignment.py.
HIGH_CONFIDENCE = 0.9  # at which a recognised word that differs counts against the captions
MAX_VERBATIM_DISAGREEMENT = 0.03  # share of confident words that differ in carefully made captions
MIN_OVERRULING_CONFIDENCE = 0.5  # at which the recogniser overrules captions that are not verbatim
MIN_LETTER_SIMILARITY = 0.6  # from 0 to 1, at which two versions are taken to sound alike
MIN_OMITTED_WORDS = 3  # more spoken than written, from which the captions have skipped or paraphrased
MIN_REPLACED_WORDS = 6  # spoken in a row without a match, as when a local advert replaces the captioned one


def match_key(word: Word) -> str:
    return re.sub(r"[\W_]", "", fold(word.text)) or word.text


def are_equivalent(written: Sequence[Word], spoken: Sequence[Word], language: str) -> bool:
    """Returns whether both say the same, as `15` and `fifteen` do, or `health care` and `healthcare`."""

    def spelt(words: Sequence[Word]) -> str:
        said = (spell_out(token, language or "en") for token in tokens(join_words(words)))
        return re.sub(r"\b(?:and|percent|dollars?)\b|\W", "", " ".join(said))

    if "".join(map(match_key, written)) == "".join(map(match_key, spoken)):
        return True
    return bool(re.search(r"\d", join_words([*written, *spoken]))) and spelt(written) == spelt(spoken)


@dataclass(frozen=True)
class Arbiter:
    """Decides what to show where the captions and the recognised speech differ."""

    language: str
    verbatim: bool
    punctuated: bool
    uses: Counter[str]  # of each written word

    @classmethod
    def of(cls, written: Sequence[Word], agreed: Sequence[Word], disputed: Sequence[Word], language: str) -> "Arbiter":
        """Rates the captions by the spoken words that they match (`agreed`) and that they contradict (`disputed`)."""
        for_them, against = (sum(word.confidence >= HIGH_CONFIDENCE for word in words) for words in (agreed, disputed))
        stops = sum(word.text[-1] in ".?!。？！؟" for word in written)
        return cls(
            language,
            against <= MAX_VERBATIM_DISAGREEMENT * for_them,
            stops > len(written) // 200,
            Counter(map(match_key, written)),
        )

    def agreed_text(self, written: Word, spoken: Word, opens_sentence: bool) -> str:
        """Returns the written text, with the recogniser's capitals and any missing punctuation.

        Restoring the case may have missed those capitals.
        """
        if not self.punctuated:
            return spoken.text
        recognised = re.sub(r"^\W+|\W+$", "", spoken.text)
        if written.text.islower() and not opens_sentence and recognised.lower() in written.text:
            return written.text.replace(recognised.lower(), recognised)
        return written.text

    def prefers_speech(self, written: Sequence[Word], spoken: Sequence[Word]) -> bool:
        if len(spoken) >= len(written) + MIN_OMITTED_WORDS:
            return True
        confidence = fmean(word.confidence for word in spoken)
        if confidence < MIN_OVERRULING_CONFIDENCE or len(written) > 4 * len(spoken):
            return False
        if len(spoken) >= MIN_REPLACED_WORDS:
            return True
        ours, theirs = ("".join(map(match_key, words)) for words in (written, spoken))
        unknown = [word for word in written if self.uses[match_key(word)] == 1 and not is_known(word.text)]
        if self.language == "en" and unknown and len(theirs) > 2 and theirs in ours and ours[: len(theirs)] != theirs:
            return True  # noise on the line, in front of a word
        alike = Indel.normalized_similarity(ours, theirs) >= MIN_LETTER_SIMILARITY
        if alike and any(word.text[0].isupper() for word in written):
            return False  # captioners are briefed on names, which the recogniser spells by ear
        return not self.verbatim and (not alike or confidence >= HIGH_CONFIDENCE)
