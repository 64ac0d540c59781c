"""Converts between the British and American spellings of a word."""

import re

_INSIDE = [
    *[("our", "or"), ("ise", "ize"), ("isa", "iza"), ("isi", "izi"), ("yse", "yze"), ("ence", "ense"), ("aem", "em")],
    *[("tre", "ter"), ("ogue", "og"), ("amme", "am")],
]
_AT_THE_START = [
    *[("grey", "gray"), ("mac", "mc"), ("paed", "ped"), ("scept", "skept")],
    *[("metre", "meter"), ("litre", "liter"), ("fibre", "fiber")],
]
# Three letters must come first, or "four" would be "for" and "prise" would be "prize".
_CHANGES = [
    (re.compile(f"{before}{old}"), new)
    for before, pairs in ((r"(?<=\w{3})", _INSIDE), ("^", _AT_THE_START))
    for pair in pairs
    for old, new in (pair, pair[::-1])
]


def other_spellings(word: str) -> list[str]:
    """Returns a folded word's possible other spellings. Many are no words at all, so the caller looks them up."""
    return [word[: found.start()] + new + word[found.end() :] for old, new in _CHANGES for found in old.finditer(word)]
