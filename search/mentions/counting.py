"""Decides what counts as a mention of one query, and finds the mentions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tantivy import Query

from analysis.text.forms import terms_in
from search.index.clauses import all_of, one_of, without
from search.index.entries import Entry
from search.index.snapshot import Snapshot
from search.query.filters import HIDDEN, NOT_HIDDEN, filter_queries
from search.query.parser import parse
from search.query.plan import plan_of
from search.query.spelling import Speller
from search.query.terms import QueryTerm, sayings
from search.query.tree import Group, Near, Node, Not, Text, parts_of, written
from search.ranking.candidates import Candidate
from search.ranking.scoring import examined
from search.results import Filters, Hit

LIKELY = 0.375  # from 0 to 1, of a phonetic match: about one in two such is right
MOST_HEARD = 10  # of an OR, whose phonetic matches are counted


class Tally(NamedTuple):
    key: int
    day: int  # such as 20160131, with zeros for what is not known
    aired: bool  # it has hours, which a text has not
    mentions: int
    sound_alikes: int


class Tallier:
    def __init__(self, snapshot: Snapshot, query: str, filters: Filters) -> None:
        self._snapshot, self._tree = snapshot, _exact(parse(query, snapshot.detail_names, as_phrases=True))
        self._plan, self._texts = plan_of(self._tree, snapshot), list(_said(self._tree))
        self._wording = QueryTerm("", [way for each in self._plan.terms if not each.field for way in each.spellings])
        self.exact_query, self.countable = written(self._tree), bool(self._wording.spellings)
        # Parts such as source:CNN narrow the hours searched, as a filter does.
        labels = (part for part in parts_of(self._tree, "implicit", "and") if not any(_said(part, negated_too=True)))
        narrowing = plan_of(Group("implicit", tuple(labels)), snapshot)
        self._chosen = all_of([*filter_queries(filters), *narrowing.required])
        self._hiding = filters.hides_adverts and not narrowing.names_kind
        self.searched = all_of([self._chosen, NOT_HIDDEN]) if self._hiding else self._chosen

    def mentions(self) -> Iterator[tuple[int, list[Hit]]]:
        """Yields the key and the hits of each story that has a mention, oldest first."""
        for entry in self._entries(self.searched):
            passages = (entry.passage(first, last) for first, last in self._places(entry))
            if hits := [Hit(start, end, text, "word", 0, f"word: {text}") for text, start, end in passages]:
                yield entry.key, hits

    def tallies(self) -> list[Tally]:
        exact = {entry.key: len(self._places(entry)) for entry in self._entries(self.searched)}
        return self._dated(exact, dict(self._sound_alikes()))

    def hidden_tallies(self) -> list[Tally]:
        """Counts the mentions in the adverts and teasers that were left out."""
        entries = self._entries(all_of([self._chosen, HIDDEN])) if self._hiding else ()
        return self._dated({entry.key: len(self._places(entry)) for entry in entries}, {})

    def description(self) -> str:
        if not self.countable:
            return "Nothing was counted: add the words whose mentions you want. Titles and labels are not speech."
        phrases = " and ".join(f"“{text.text}{'*' * (text.manner == 'prefix')}”" for text in self._texts)
        by = " or ".join(" ".join(word.label for word in name) for name in self._plan.speakers)
        alone = all(isinstance(part, Text) for part in parts_of(self._tree, "or"))
        where = "" if alone else f", in the stories that match {self.exact_query}"
        sentences = [f"Counted {phrases} word for word{f', as said by {by}' if by else ''}{where}."]
        if any(" or " in text.text for text in self._texts):
            sentences.append("Write OR in capitals to count either side.")
        if others := self._other_spellings():
            sentences.append(f"The archive also has {', '.join(f'“{other}”' for other in others)}: add that with OR.")
        return " ".join(sentences)

    def _other_spellings(self) -> list[str]:
        speller, others = Speller(self._snapshot, ""), []
        typed = [terms_in(text.text) for text in self._texts if text.manner != "prefix"]
        for words in typed:
            # Of two words, only their running together stands for the whole phrase.
            whole = speller.other_ways(words, 0) if 0 < len(words) <= 2 else []
            others += [run for run in whole if len(words) == 1 or run == ("".join(word.form for word in words),)]
        counted = {tuple(word.form for word in words) for words in typed}
        return [" ".join(run) for run in dict.fromkeys(others) if run not in counted]

    def _entries(self, among: Query) -> Iterator[Entry]:
        stories = all_of([self._plan.complete, among])
        hits = self._snapshot.top(stories, self._snapshot.count(stories), "oldest") if self.countable else []
        return (self._snapshot.entry(address) for _, address in hits)

    def _places(self, entry: Entry) -> list[tuple[int, int]]:
        return [(first, last) for first, last, _ in sayings(entry, self._wording, self._plan.speakers)]

    def _dated(self, exact: dict[int, int], alike: dict[int, int]) -> list[Tally]:
        addresses = self._snapshot.addresses(one_of("key", exact | alike))
        columns = (self._snapshot.numbers(name, addresses) for name in ("key", "day", "seconds"))
        return [
            Tally(key, day, seconds > 0, exact.get(key, 0), alike.get(key, 0))
            for key, day, seconds in zip(*columns, strict=True)
        ]

    def _sound_alikes(self) -> Counter[int]:
        """Counts the phonetic matches in each story.

        What sounds like one part of an AND says nothing about the whole, so it is not searched for.
        """
        found: Counter[int] = Counter()
        either = isinstance(self._tree, Group) and self._tree.join == "or"
        for text in self._texts[:MOST_HEARD] if len(self._texts) == 1 or either else ():
            loose = replace(plan_of(Text(text.text), self._snapshot), speakers=self._plan.speakers)
            if not loose.wanted or text.manner == "prefix":
                continue
            # The stories that have the word are scored apart, or they would crowd out those with only its sound.
            for part in (self._plan.complete, without(Query.all_query(), self._plan.complete)):
                for candidate in examined(self._snapshot, loose, [self.searched, part], {"words", "sounds"}):
                    found[candidate.key] += _heard_together(candidate, len(loose.terms))
        return +found


def _exact(node: Node) -> Node:
    """Returns the tree with its plain words set to match as they are typed."""
    if isinstance(node, Group | Near):
        return replace(node, parts=tuple(map(_exact, node.parts)))
    return replace(node, manner="exact") if isinstance(node, Text) and node.plain else node


def _said(node: Node, negated_too: bool = False) -> Iterator[Text]:
    """Yields the parts that are looked for in the transcript."""
    if isinstance(node, Text) and not node.field:
        yield node
    elif isinstance(node, Not) and negated_too:
        yield from _said(node.part, negated_too)
    elif isinstance(node, Group | Near):
        for part in node.parts:
            yield from _said(part, negated_too)


def _heard_together(candidate: Candidate, terms: int) -> int:
    """Counts the places where all the terms come together, at least one of them only phonetically."""
    spots = sorted(spot for spot in candidate.spots if spot.strength >= LIKELY)
    runs = (spots[start : start + terms] for start in range(len(spots)))
    return sum(
        [spot.term for spot in run] == list(range(terms))
        and run[-1].first - run[0].last <= 3 * terms
        and any(spot.how == "sound" for spot in run)
        for run in runs
    )
