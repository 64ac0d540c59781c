"""Reads the archive's synonym list, which has a group on each line with commas between its entries."""

import re
from functools import lru_cache

from analysis.text.normalisation import terms_in
from analysis.text.tokenisation import stem

PREFERENCE_KEY = "synonyms"  # the archive's preference that holds the list


@lru_cache(maxsize=8)
def synonym_table(text: str, language: str) -> dict[tuple[str, ...], list[str]]:
    """Maps the stems of each entry to the other entries of its groups."""
    table: dict[tuple[str, ...], list[str]] = {}
    for line in text.splitlines():
        group = [entry.strip() for entry in re.split(r",(?!\d{3})|[;=，、]", line.partition("#")[0])]
        for entry in group:
            if stems := tuple(stem(term.form, language) for term in terms_in(entry, language)):
                table.setdefault(stems, []).extend(other for other in group if other and other != entry)
    return table
