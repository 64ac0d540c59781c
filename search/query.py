"""Our own tree for a query, so that nothing but `search.parser` depends on Whoosh."""

from dataclasses import dataclass
from typing import Literal

CONTENT_FIELDS = ("title", "screen", "note")
LABEL_FIELDS = ("source", "programme", "kind", "medium", "language", "speaker", "person", "place", "tag")


@dataclass(frozen=True)
class Text:
    """Plain words match any inflection; exact ones match as typed and in order; a prefix ends with part of a word."""

    text: str
    field: str = ""
    manner: Literal["plain", "exact", "prefix"] = "plain"


@dataclass(frozen=True)
class Dates:
    since: str
    until: str


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class Near:
    parts: tuple["Node", ...]
    distance: int  # the most words between them


@dataclass(frozen=True)
class Group:
    """`beside` is parts typed one after another: its plain words are wanted, and all else is required."""

    join: Literal["beside", "and", "or"]
    parts: tuple["Node", ...]


Node = Text | Dates | Not | Near | Group
