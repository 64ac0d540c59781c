"""Tells a query which of the index's labels are one name. The index has only spellings, so it outlasts any merge."""

from collections.abc import Collection
from typing import NamedTuple

NAME_FIELDS = {"speaker": "person", "person": "person", "place": "place", "organisation": "organisation"}  # and kinds


class KnownName(NamedTuple):
    shown: str
    spellings: list[str]


class Names:
    """An index by itself takes each label for a name of its own."""

    def known(self, field: str, labels: Collection[str]) -> dict[str, KnownName]:
        """Returns the name of each label that is a spelling of one."""
        return {}

    def meant_by(self, field: str, typed: str) -> list[str]:
        """Returns the spellings of the name that was typed or, for a surname, of all who bear it."""
        return []

    def spellings(self, field: str, *labels: str) -> list[str]:
        return [*labels, *(each for name in self.known(field, labels).values() for each in name.spellings)]
