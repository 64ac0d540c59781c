"""Identifies the language of a text, and turns the name of a language into its code."""

import re
from functools import cache
from unicodedata import normalize

import pycld2

SAMPLE_CHARACTERS = 20_000
_REFUSED_BY_DETECTOR = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]")
_CODE_OF_NAME = {name.casefold(): code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
_CODE_OF_NAME |= {"mandarin": "zh", "farsi": "fa", "español": "es", "français": "fr", "deutsch": "de"}
_MODERN_CODES = {"iw": "he", "jw": "jv", "nb": "no", "fil": "tl", "zh-Hant": "zh"}
_KNOWN_CODES = {_MODERN_CODES.get(code, code) for code in _CODE_OF_NAME.values()}


@cache
def language_names() -> dict[str, str]:
    """Returns the English name of each language that has a code, in the order of the names."""
    names = {
        _MODERN_CODES.get(code, code): name
        for name, code in reversed(pycld2.LANGUAGES)
        if name.casefold() in _CODE_OF_NAME
    }
    listed = sorted((name.replace("_", " ").title(), code) for code, name in names.items() if len(code) == 2)
    return {code: name for name, code in listed} | {"zh": "Chinese", "nn": "Norwegian Nynorsk"}


def language_of(text: str) -> str:
    """Returns the ISO 639-1 code of most of the text, or an empty string when it is too short to tell."""
    step = len(text) // SAMPLE_CHARACTERS + 1
    sample = " ".join(text[at : at + 500] for at in range(0, len(text), 500 * step)) if step > 1 else text
    reliable, _, ranked = pycld2.detect(_REFUSED_BY_DETECTOR.sub(" ", sample), isPlainText=True)
    code = _MODERN_CODES.get(ranked[0][1], ranked[0][1])
    return code if reliable and len(code) == 2 and code in _KNOWN_CODES else ""


def language_code(name: str) -> str:
    """Returns the code for `Spanish`, `spa` or `es-MX`, or an empty string for anything that names no language."""
    from langcodes import Language

    name = re.sub(r"\s*\(.*\)$", "", normalize("NFKC", name).strip(" .")).casefold()
    try:
        code = _CODE_OF_NAME.get(name) or Language.get(name).prefer_macrolanguage().language or ""
    except ValueError:
        return ""
    code = _MODERN_CODES.get(code, code)
    return code if len(code) == 2 and code in _KNOWN_CODES else ""
