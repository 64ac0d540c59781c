"""Names dates and languages as people read them, and lists the languages that they can choose for a recording."""

from calendar import month_abbr

from django.conf.locale import LANG_INFO

from analysis.text.language import language_code
from newsreel.web.errors import BadRequest

_UNKNOWN_TO_WHISPER = ("eo", "fy", "ga", "gd", "ia", "ig", "io", "ky", "nb", "os", "ug")
_LANGUAGE_NAMES = {code: str(info["name"]) for code, info in LANG_INFO.items() if len(code) == 2 and "name" in info}
_LANGUAGE_NAMES |= {"zh": "Chinese", "ha": "Hausa", "so": "Somali", "am": "Amharic", "ps": "Pashto", "tl": "Tagalog"}
LANGUAGES = dict(
    sorted((item for item in _LANGUAGE_NAMES.items() if item[0] not in _UNKNOWN_TO_WHISPER), key=lambda x: x[1])
)


def language_name(code: str) -> str:
    return _LANGUAGE_NAMES.get(code, code)


def chosen_language(name: str) -> str:
    """Returns the code for a language's code or English name. An empty one leaves the language to be detected."""
    if not name.strip():
        return ""
    if code := language_code(name):
        return code
    raise BadRequest(f"“{name}” is not a language that Newsreel knows. Give a code such as “es”.")


def readable_date(iso: str, with_time: bool = False) -> str:
    """Formats a date as `1 Jan 2016`, `Jan 2016` or `2016`, as far as it is known."""
    day, _, time = iso.partition("T")
    year, *rest = day.split("-")
    if not all(part.isdecimal() for part in rest) or (rest and not 1 <= int(rest[0]) <= 12):
        return iso
    words = [*(str(int(part)) for part in rest[1:]), *(month_abbr[int(part)] for part in rest[:1]), year]
    return " ".join(words) + (f", {time[:5]}" if with_time and time else "")
