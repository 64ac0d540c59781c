"""Decides what counts as a mention of one query, and finds the mentions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tantivy import Query

from analysis.text.normalisation import terms_in
from search.index.clauses import all_of, one_of, without
from search.index.entries import Entry
from search.index.snapshot import Snapshot
from search.query.expansion import QueryExpander
from search.query.filters import HIDDEN, NOT_HIDDEN, filter_queries
from search.query.matching import QueryTerm, spoken_occurrences
from search.query.parser import parse
from search.query.plan import plan_query
from search.query.tree import Group, Keywords, Near, Node, Not, parts_of, unparse
from search.ranking.candidates import Candidate
from search.ranking.scoring import score_candidates
from search.results import Filters, Hit

MIN_COUNTED_STRENGTH = 0.375  # from 0 to 1, of a phonetic match: about one in two such is right
MAX_PHONETIC_PARTS = 10  # of an OR, whose phonetic matches are counted


class StoryCount(NamedTuple):
    key: int
    day: int  # such as 20160131, with zeros for what is not known
    aired: bool  # it has hours, which a text has not
    mentions: int
    sound_alikes: int


class MentionCounter:
    def __init__(self, snapshot: Snapshot, query: str, filters: Filters) -> None:
        self._snapshot, self._tree = snapshot, _exact(parse(query, snapshot.detail_names, as_phrases=True))
        self._plan, self._texts = plan_query(self._tree, snapshot), list(_transcript_parts(self._tree))
        self._wording = QueryTerm(
            "", [variant for each in self._plan.terms if not each.field for variant in each.variants]
        )
        self.exact_query, self.countable = unparse(self._tree), bool(self._wording.variants)
        # Parts such as source:CNN narrow the hours searched, as a filter does.
        labels = (
            part
            for part in parts_of(self._tree, "implicit", "and")
            if not any(_transcript_parts(part, negated_too=True))
        )
        narrowing = plan_query(Group("implicit", tuple(labels)), snapshot)
        self._chosen = all_of([*filter_queries(filters), *narrowing.required])
        self._hiding = filters.hides_adverts and not narrowing.names_kind
        self.searched = all_of([self._chosen, NOT_HIDDEN]) if self._hiding else self._chosen

    def mentions(self) -> Iterator[tuple[int, list[Hit]]]:
        """Yields the key and the hits of each story that has a mention, oldest first."""
        for entry in self._entries(self.searched):
            passages = (entry.passage(first, last) for first, last in self._places(entry))
            if hits := [Hit(start, end, text, "word", 0, f"word: {text}") for text, start, end in passages]:
                yield entry.key, hits

    def counts(self) -> list[StoryCount]:
        exact = {entry.key: len(self._places(entry)) for entry in self._entries(self.searched)}
        return self._dated(exact, dict(self._phonetic_counts()))

    def hidden_counts(self) -> list[StoryCount]:
        """Counts the mentions in the adverts and teasers that were left out."""
        entries = self._entries(all_of([self._chosen, HIDDEN])) if self._hiding else ()
        return self._dated({entry.key: len(self._places(entry)) for entry in entries}, {})

    def description(self) -> str:
        if not self.countable:
            return "Nothing was counted: add the words whose mentions you want. Titles and labels are not speech."
        phrases = " and ".join(f"“{text.text}{'*' * (text.mode == 'prefix')}”" for text in self._texts)
        by = " or ".join(" ".join(word.label for word in name) for name in self._plan.speakers)
        alone = all(isinstance(part, Keywords) for part in parts_of(self._tree, "or"))
        where = "" if alone else f", in the stories that match {self.exact_query}"
        sentences = [f"Counted {phrases} word for word{f', as said by {by}' if by else ''}{where}."]
        if any(" or " in text.text for text in self._texts):
            sentences.append("Write OR in capitals to count either side.")
        if others := self._other_spellings():
            sentences.append(f"The archive also has {', '.join(f'“{other}”' for other in others)}: add that with OR.")
        return " ".join(sentences)

    def _other_spellings(self) -> list[str]:
        expander, others = QueryExpander(self._snapshot, ""), []
        typed = [terms_in(text.text) for text in self._texts if text.mode != "prefix"]
        for words in typed:
            # Of two words, only their running together stands for the whole phrase.
            whole = expander.spelling_variants(words, 0) if 0 < len(words) <= 2 else []
            others += [run for run in whole if len(words) == 1 or run == ("".join(word.form for word in words),)]
        counted = {tuple(word.form for word in words) for words in typed}
        return [" ".join(run) for run in dict.fromkeys(others) if run not in counted]

    def _entries(self, among: Query) -> Iterator[Entry]:
        stories = all_of([self._plan.all_terms_query, among])
        hits = self._snapshot.top(stories, self._snapshot.count(stories), "oldest") if self.countable else []
        return (self._snapshot.entry(address) for _, address in hits)

    def _places(self, entry: Entry) -> list[tuple[int, int]]:
        return [(first, last) for first, last, _ in spoken_occurrences(entry, self._wording, self._plan.speakers)]

    def _dated(self, exact: dict[int, int], alike: dict[int, int]) -> list[StoryCount]:
        addresses = self._snapshot.addresses(one_of("key", exact | alike))
        columns = (self._snapshot.numbers(name, addresses) for name in ("key", "day", "seconds"))
        return [
            StoryCount(key, day, seconds > 0, exact.get(key, 0), alike.get(key, 0))
            for key, day, seconds in zip(*columns, strict=True)
        ]

    def _phonetic_counts(self) -> Counter[int]:
        """Counts the phonetic matches in each story.

        What sounds like one part of an AND says nothing about the whole, so it is not searched for.
        """
        found: Counter[int] = Counter()
        either = isinstance(self._tree, Group) and self._tree.join == "or"
        for text in self._texts[:MAX_PHONETIC_PARTS] if len(self._texts) == 1 or either else ():
            loose = replace(plan_query(Keywords(text.text), self._snapshot), speakers=self._plan.speakers)
            if not loose.optional or text.mode == "prefix":
                continue
            # The stories that have the word are scored apart, or they would crowd out those with only its sound.
            for part in (self._plan.all_terms_query, without(Query.all_query(), self._plan.all_terms_query)):
                for candidate in score_candidates(self._snapshot, loose, [self.searched, part], {"words", "sounds"}):
                    found[candidate.key] += _count_phonetic_phrases(candidate, len(loose.terms))
        return +found


def _exact(node: Node) -> Node:
    """Returns the tree with its plain words set to match as they are typed."""
    if isinstance(node, Group | Near):
        return replace(node, parts=tuple(map(_exact, node.parts)))
    return replace(node, mode="exact") if isinstance(node, Keywords) and node.plain else node


def _transcript_parts(node: Node, negated_too: bool = False) -> Iterator[Keywords]:
    """Yields the parts that are looked for in the transcript."""
    if isinstance(node, Keywords) and not node.field:
        yield node
    elif isinstance(node, Not) and negated_too:
        yield from _transcript_parts(node.part, negated_too)
    elif isinstance(node, Group | Near):
        for part in node.parts:
            yield from _transcript_parts(part, negated_too)


def _count_phonetic_phrases(candidate: Candidate, terms: int) -> int:
    """Counts the places where all the terms come together, at least one of them only phonetically."""
    matches = sorted(match for match in candidate.matches if match.strength >= MIN_COUNTED_STRENGTH)
    runs = (matches[start : start + terms] for start in range(len(matches)))
    return sum(
        [match.term for match in run] == list(range(terms))
        and run[-1].first - run[0].last <= 3 * terms
        and any(match.how == "sound" for match in run)
        for run in runs
    )
