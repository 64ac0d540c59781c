"""Tells what a file's name is about from what tools add to it, such as a language or a picture size."""

import re
from functools import lru_cache
from unicodedata import normalize

from analysis.text.language import language_code

SEPARATORS = "._- ("
# Zoom names each view of a meeting, and downloaders name the size or the format's number.
_RENDITION = r"(?:(?:gallery|as|avo|gvo|gvss)_)?\d{3,4}x\d{3,4}|\d{3,4}p|f\d{2,3}"
_ROLE = (
    r"cc\d*|p\d+|svc\d+|sdh|forced|default|auto|orig|live|align|(?:closed[ _-])?captions?|subs?|subtitles?|script"
    r"|transcript(?:ion)?|otter[._]ai"
)
_RENDITION_AT_END = re.compile(rf"[._ -](?:{_RENDITION})$")
_QUALIFIER_AT_END = re.compile(rf"(?:[._ -]{{1,3}}(?:{_ROLE}|{_RENDITION})| \((?:{_ROLE})\))$")
# After a dot, a language may have a region or a track's id. Elsewhere three letters are more often "may" or "sun".
_LANGUAGE_AT_END = re.compile(r"\.([^\W\d_]+)(?:[-_][\w-]+)?$|[_-]([a-z]{2})(?:[-_][a-z]{2})?$")


def folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def stem_of(name: str) -> str:
    """Returns the name without its suffix, in the one spelling that all renditions of a recording share."""
    return _RENDITION_AT_END.sub("", folded(name.rpartition(".")[0] or name))


def stems_of(name: str) -> list[str]:
    """Returns the stem, and what is left of it as each qualifier is taken off its end."""
    stems = [stem_of(name)]
    while True:
        found = _QUALIFIER_AT_END.search(stems[-1]) or _language_at_end(stems[-1])
        if not (found and found.start()):
            return stems
        stems.append(stems[-1][: found.start()])


def languages_in(name: str) -> set[str]:
    found = map(_language_at_end, stems_of(name))
    return {_code_of(each[1] or each[2]) for each in found if each and each[0] != ".hi"}  # that is "hard of hearing"


def _language_at_end(stem: str) -> re.Match[str] | None:
    found = _LANGUAGE_AT_END.search(stem)
    return found if found and _code_of(found[1] or found[2]) else None


_code_of = lru_cache(maxsize=1000)(language_code)
