"""Reads a question: its own words apart from any filters, what to look for, and what kind of answer it wants."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from analysis.text.questions import AUXILIARY
from analysis.text.tokenisation import tokens
from search.query.tree import Group, Keywords, Near, Node, parts_of

AnswerType = Literal["number", "time", "speaker", "name", "reason", "statement", "yes or no", "other"]

_MEASURE = "how (?:many|much|long|old|far|big|large|tall|high|deep|fast|often)"
_TYPES: dict[AnswerType, re.Pattern[str]] = {
    "time": re.compile(r"^when\b|\b(?:what|which) (?:time|day|date|month|year)\b"),
    "number": re.compile(rf"\b{_MEASURE}\b|\bwhat (?:share|percentage|proportion)\b"),
    "speaker": re.compile(r"^who (?:said|says|told|asked|claimed|warned|called)\b"),
    "name": re.compile(r"^(?:who|whom|whose|where|which)\b"),
    "reason": re.compile(r"^(?:why|how)\b"),
    "statement": re.compile(r"^what\b.*\b(?:say|says|said|tell|think)\b"),
    "yes or no": re.compile(rf"^(?:{AUXILIARY}|can|will)\b"),
}
_ASKING = re.compile(rf"\b{_MEASURE}\b|\b(?:what|which) (?:kind|sort|type)\b|\b(?:say|says|said)\b", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Question:
    text: str  # without filters and operators
    sought: Node  # the query without the words that only ask, which a story that answers need not have

    @property
    def wants(self) -> AnswerType:
        plain = " ".join(tokens(self.text))
        return next((name for name, pattern in _TYPES.items() if pattern.search(plain)), "other")

    @property
    def is_narrowed(self) -> bool:
        """Says whether it came with a speaker, a field or an operator, which some stories will not pass."""
        return any(not isinstance(part, Keywords) or part.field for part in parts_of(self.sought, "implicit"))

    def written_like(self, texts: Iterable[str]) -> str:
        """Returns it with a question mark, and each word in the letter case that these texts mostly give it.

        The reader minds letter case, and must answer a spoken or hastily typed question as it does a tidy one.
        """
        seen = Counter(word for text in texts for word in _LETTERS.findall(re.sub(r"(^|[.!?] )\w+", "", text)))
        usual = {word.lower(): word for word, _ in reversed(seen.most_common())}
        cased = _LETTERS.sub(lambda word: usual.get(word[0], word[0]), self.text.lower().rstrip("?.! "))
        return f"{cased[:1].upper()}{cased[1:]}?"


def question_of(tree: Node) -> Question:
    return Question(" ".join(_own_words(tree)), _without_asking(tree))


def _own_words(node: Node) -> Iterator[str]:
    if isinstance(node, Keywords) and not node.field:
        yield node.text if node.plain else f'"{node.text}"'
    for part in node.parts if isinstance(node, Group | Near) else ():
        yield from _own_words(part)


def _without_asking(node: Node) -> Node:
    if isinstance(node, Keywords) and node.plain:
        return Keywords(" ".join(_ASKING.sub("what", node.text).split()))
    if isinstance(node, Group) and node.join == "implicit":
        return replace(node, parts=tuple(map(_without_asking, node.parts)))
    return node
