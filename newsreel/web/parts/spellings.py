"""Takes the values of a column that differ only in letter case as one, as the search's filters do.

This is done here because SQLite knows the cases of ASCII letters alone.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.db.models import Count, QuerySet

from library.models import Name


class Spellings(NamedTuple):
    """Holds the ways in which one value is written, commonest first, and the number of its rows."""

    written: list[str]
    rows: int


def counted_values(rows: QuerySet, column: str, containing: str = "") -> list[Spellings]:
    """Returns each value that has this text in it, commonest first."""
    written: dict[str, list[str]] = defaultdict(list)
    counts: dict[str, int] = defaultdict(int)
    part = containing.casefold()
    for value, count in rows.values_list(column).annotate(count=Count("*")).order_by("-count", column):
        if part in (folded := value.casefold()):
            written[folded].append(value)
            counts[folded] += count
    return [Spellings(written[folded], counts[folded]) for folded in sorted(counts, key=lambda each: -counts[each])]


def commonest_names(names: QuerySet[Name], most: int) -> list[tuple[str, str]]:
    """Returns the kind and the name of each of the commonest."""
    return [each for each, _ in Counter(names.values_list("kind", "name")).most_common(most)]


def spellings_of(rows: QuerySet, column: str, value: str) -> list[str]:
    """Returns the ways in which the rows write this value."""
    folded = value.casefold()
    return [each for each in rows.order_by().values_list(column, flat=True).distinct() if each.casefold() == folded]
