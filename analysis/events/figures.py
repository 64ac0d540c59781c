"""Reads the figures of a sentence, each with what it counts, so that a changed one can be told from another one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.summaries.english.claims import is_negation
from analysis.text.normalisation import Term
from analysis.text.tokenisation import STOP_WORDS, stem, stop_words

# An event has one toll of each kind, which is worded in many ways. Any other figure counts the word after it.
_TOLLS = {
    "<dead>": "dead death deaths died die dies killed kills killing fatalities lives drowned perished toll",
    "<hurt>": "injured injuring injures injuries hurt wounded wounding",
    "<missing>": "missing unaccounted",
    "<recovered>": "bodies recovered",
    "<trapped>": "trapped",
    "<arrested>": "arrested arrests detained",
}
_TOLL_OF_WORD = {word: toll for toll, words in _TOLLS.items() for word in words.split()}
WORDS_BEFORE_TOLL = 2  # content words between a number and its toll, as in "9 people are confirmed dead"
_ABOUT = frozenset(("least", "around", "nearly", "almost", "many", "estimated"))
_NO_TOTAL = frozenset(("more", "other", "others", "another", "further", "no", "times"))  # beside a number
_REACHES = frozenset(("to", "at", "past", "reached", "now"))  # a figure, as a toll does at the end of a long clause
_PENDING = frozenset(("yet", "still", "remain", "remains", "searching", "looking"))  # bodies are not recovered
_RECALLS = re.compile(r"\b((19|20)\d\d|(months|years) ago|last year)\b")
_SCALES = ("million", "billion", "trillion")
_UNITS_OF_TIME = re.compile(r"[ap]\.?m|o'?clock|gmt|(second|minute|hour|day|week|month|year)s?")
_MONTH = re.compile(
    r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)([a-z]*(ary|ber)|ch|il|e|y|ust|t)?\W*", re.IGNORECASE
)
_CARDINAL = re.compile(r"\d+(\.\d+)?")
_YEAR = re.compile(r"(19|20)\d\d")
_ENDS_CLAUSE = re.compile(r"[,;:.!?)—][^\w,;:.!?)—]*$")


class Figure(NamedTuple):
    measure: str  # a toll, or the stem of the word that it counts
    value: str

    @property
    def is_toll(self) -> bool:
        return self.measure in _TOLLS


def figures_in(words: Sequence[str], terms: Sequence[Term], language: str) -> Iterator[Figure]:
    """A sentence that looks far back may be recalling another event, so its figures are no tolls."""
    has_tolls = language == "en" and not _RECALLS.search(" ".join(words))
    for clause in _clauses(words, terms):
        forms = [term.form for term in clause]
        for at, term in enumerate(clause):
            if not _CARDINAL.fullmatch(term.form) or not _counts(words, term.first, language):
                continue
            end = at + 1 + (at + 1 < len(forms) and forms[at + 1] in _SCALES)
            before, after = forms[:at][::-1], forms[end:]
            measure = _measure(before, after, has_tolls, language)
            if measure and not (measure == "<recovered>" and _is_pending(forms)):
                yield Figure(measure, " ".join(forms[at:end]))


def _is_pending(clause: Sequence[str]) -> bool:
    return any(form in _PENDING or is_negation(form) for form in clause)


def _counts(words: Sequence[str], at: int, language: str) -> bool:
    """A date, a time of day and the number in a name such as "Flight 447" count nothing."""
    is_in_name = language == "en" and at > 1 and words[at - 1].istitle() and words[at - 1].isalpha()
    is_date = _YEAR.fullmatch(words[at].strip(".,")) or any(map(_MONTH.fullmatch, words[max(at - 1, 0) : at + 2]))
    return not (is_in_name or is_date or ":" in words[at])


def _clauses(words: Sequence[str], terms: Sequence[Term]) -> Iterator[list[Term]]:
    clause: list[Term] = []
    for term in terms:
        if clause and (
            term.form == "and" or (term.first > clause[-1].last and _ENDS_CLAUSE.search(words[clause[-1].last]))
        ):
            yield clause
            clause = []
        clause.append(term)
    yield clause


def _measure(before: Sequence[str], after: Sequence[str], has_tolls: bool, language: str) -> str:
    """`before` runs backwards from the number."""
    if (after and _UNITS_OF_TIME.fullmatch(after[0])) or _NO_TOTAL.intersection((*after[:1], *before[:1])):
        return ""
    if list(after[:1]) == ["of"]:  # "8 of the 162 bodies" counts bodies, while "six of the dead" is only a part
        whole = next((at for at, form in enumerate(after[:3]) if form[0].isdigit()), None)
        if whole is None:
            return ""
        after = after[whole + 1 :]
    elif "of" in before[:2] and any(form[0].isdigit() for form in before[:3]):
        return ""
    tolls = filter(None, (_toll_among(after, WORDS_BEFORE_TOLL), _toll_among(before, 0))) if has_tolls else ()
    if toll := min(tolls, key=lambda found: found[0], default=None):
        return toll[1]
    if has_tolls and {"toll", "number"}.intersection(before) and _REACHES.intersection(before[:3]):
        named = next((_TOLL_OF_WORD[form] for form in reversed(before) if form in _TOLL_OF_WORD), "")
        if named and ("toll" in before or not after):
            return named
    if "magnitude" in before[:2] and language == "en":
        return stem("magnitude")
    return stem(after[0], language) if after and after[0].isalpha() and after[0] not in stop_words(language) else ""


def _toll_among(forms: Sequence[str], reach: int) -> tuple[int, str] | None:
    """Returns how far off a word for a toll is, and that toll, if no number and few content words come first."""
    for distance, form in enumerate(forms):
        if form in _TOLL_OF_WORD:
            return distance, _TOLL_OF_WORD[form]
        reach -= form not in STOP_WORDS and form not in _ABOUT
        if reach < 0 or form[0].isdigit():
            break
    return None
