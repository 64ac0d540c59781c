"""Checks what can be checked of a translated sentence without knowing its language."""

import re
from unicodedata import digit

import regex

from analysis.summaries.subtitles.line_breaking import display_width
from analysis.text.language import language_of
from analysis.text.numbers import read_number, spell_out

MAX_LENGTH_RATIO = 2.5  # between a sentence and its translation, either way round
LENGTH_SLACK = 15  # letters, since very short sentences vary more
MIN_SCRIPT_SHARE = 0.8  # of the letters, apart from those of words that were kept, such as names
MAX_KEPT_WORDS = 4  # of a sentence that may be the same in both languages
MAX_IMPLIED_NUMBER = 12  # "a decade", "a dozen" and "March" may come out in digits
_NUMBER = re.compile(r"(\d+(?:[,. \u00a0\u202f\u066c]\d{3}(?!\d))*)(?:[.,\u066b](\d+))?")
_AFTERNOON = re.compile(r"\d ?p\.?m\b", re.IGNORECASE)
_WORD = regex.compile(r"[\p{Latin}]+|[^\P{L}\p{Latin}]+")
_MIXED_SCRIPTS = {"Jpan": ("Hani", "Hira", "Kana"), "Kore": ("Hang", "Hani"), "Hans": ("Hani",), "Hant": ("Hani",)}
_COUNT_IN_MYRIADS = ("zh", "ja", "ko")  # 30,000 is written as 3 and a sign


def is_translation(text: str, sentence: str, source: str, target: str) -> bool:
    """Returns whether a text is one line of a fitting length, in the target's script, with the sentence's numbers."""
    shorter, longer = sorted(map(display_width, (text, sentence)))
    return (
        len(text.splitlines()) == 1
        and longer <= MAX_LENGTH_RATIO * shorter + LENGTH_SLACK
        and _is_in_language(text, sentence, source, target)
        and _has_same_numbers(text, sentence, source, target)
    )


def _is_in_language(text: str, sentence: str, source: str, target: str) -> bool:
    from langcodes import Language

    said, written = _WORD.findall(sentence.casefold()), _WORD.findall(text.casefold())
    if not (new := "".join(word for word in written if word not in said)):
        return written == said and len(said) <= MAX_KEPT_WORDS
    script = Language.get(target).maximize().script or "Latn"
    letters = "".join(rf"\p{{Script_Extensions={each}}}" for each in _MIXED_SCRIPTS.get(script, (script,)))
    # The detector confuses close languages, so it is asked only about those that a model falls back into.
    is_untranslated = len(written) > MAX_KEPT_WORDS and language_of(text) in {source, "en"} - {target, ""}
    return len(regex.findall(f"[{letters}]", new)) >= MIN_SCRIPT_SHARE * len(new) and not is_untranslated


def _has_same_numbers(text: str, sentence: str, source: str, target: str) -> bool:
    said, written = _numbers(sentence), _numbers(text)
    if _AFTERNOON.search(sentence):
        written = {_on_12_hour_clock(number) if number not in said else number for number in written}
    spelt = _spelt_numbers(sentence) if source == "en" else set()
    if {source, target}.intersection(_COUNT_IN_MYRIADS):
        said, written, spelt = ({own.replace(".", "").strip("0") for own in each} for each in (said, written, spelt))
    lost = (number for number in said - written if not _says(text, number, target))
    added = (number for number in written - said - spelt if not _says(sentence, number, source))
    return not any(lost) and all(float(number or 0) <= MAX_IMPLIED_NUMBER for number in added)


def _numbers(text: str) -> set[str]:
    """Returns the numbers in Western digits, whichever marks group them. The zeros of "7:00" are no number."""
    plain = re.sub(r"\d", lambda found: str(digit(found[0])), text)
    found = ((re.sub(r"\D", "", whole).lstrip("0"), part.rstrip("0")) for whole, part in _NUMBER.findall(plain))
    return {f"{whole or 0}.{part}" if part else whole for whole, part in found if whole or part}


def _spelt_numbers(sentence: str) -> set[str]:
    words = re.findall(r"\w+", sentence.lower())
    return {own for at in range(len(words)) if (found := read_number(words, at)) for own in _numbers(found[0])}


def _on_12_hour_clock(number: str) -> str:
    return str(int(number) - 12) if len(number) == 2 and 12 < int(number) < 24 else number


def _says(text: str, number: str, language: str) -> bool:
    """A number in words may have an ending, as an ordinal does."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return bool(re.search(rf"\b{re.escape(spell_out(number, language).casefold())}(?!\d)", words))
