"""Turns a query's tree into the terms to look for, and the Tantivy queries that a story must or may satisfy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, product
from typing import Literal, NamedTuple

from tantivy import Query

from analysis.text.forms import INITIALS, Term, terms_in, terms_of
from analysis.text.questions import subject_of
from analysis.text.sentences import words_of
from analysis.text.terms import stem, stop_words
from analysis.timeline import UNSPACED
from search.filters import between
from search.index import SCHEMA, Snapshot, all_of, any_of, term, without
from search.query import LABEL_FIELDS, Dates, Group, Near, Node, Not, Text
from search.synonyms import synonym_table

MOST_SPELLINGS = 32  # of one term inside a phrase or NEAR
SHORT = 3  # terms; in a query of so few, every one is meant
_UNSPACED = re.compile(f"[{UNSPACED}]")
_KINDS = {"advert": "commercial", "adverts": "commercial", "ad": "commercial", "ads": "commercial"}


class Spelling(NamedTuple):
    """One run of indexed terms that a query term matches."""

    layer: Literal["forms", "stems"]
    words: tuple[str, ...]
    prefix: bool = False
    synonym: bool = False


@dataclass
class QueryTerm:
    label: str  # as typed
    spellings: list[Spelling]
    field: str = ""
    said: Sequence[Term] = ()
    position: int = 0  # among the query's words, small ones included
    wanted: bool = False  # a story may lack it, or have only its sound
    query: Query = None  # type: ignore[assignment]
    stories: int = 0
    weight: float = 0.0


@dataclass
class Plan:
    terms: list[QueryTerm] = field(default_factory=list)
    required: list[Query] = field(default_factory=list)
    words: list[Term] = field(default_factory=list)  # all that the terms were typed among
    text: str = ""  # the same, for the models
    names_kind: bool = False

    @property
    def wanted(self) -> list[QueryTerm]:
        return [each for each in self.terms if each.wanted]

    @property
    def short(self) -> bool:
        return len(self.terms) <= SHORT

    @property
    def complete(self) -> Query:
        """The stories that have every term as it is spelt."""
        return all_of([*self.required, *(each.query for each in self.wanted)])


def plan_of(tree: Node, snapshot: Snapshot, synonyms: str = "") -> Plan:
    planner = _Planner(snapshot, synonyms)
    plan, small = planner.plan, []
    for part in tree.parts if isinstance(tree, Group) and tree.join == "beside" else [tree]:
        if not isinstance(part, Text) or part != Text(part.text):
            plan.required += filter(None, [planner.compile(part, positive=True)])
        elif planner.is_small(subject := subject_of(part.text)):
            small.append(part)
        else:
            for each in planner.terms(Text(subject), positive=True):
                each.wanted = True
    # Small words alone are a phrase, as in "The Who". Beside other terms they are idle.
    for part in small if not plan.terms else ():
        plan.required += filter(None, [planner.compile(part, positive=True)])
    plan.terms = [
        each for at, each in enumerate(plan.terms) if not _straddles(plan.terms[max(at - 1, 0) : at + 2], each)
    ]
    return plan


def _straddles(three: Sequence[QueryTerm], middle: QueryTerm) -> bool:
    """Whether a pair of characters that no story has is only the end of one word and the start of the next."""
    if len(three) < 3 or middle.stories or not middle.wanted or not _UNSPACED.match(middle.label):
        return False
    return all(each.stories and abs(each.position - middle.position) == 1 for each in three[::2])


class _Planner:
    def __init__(self, snapshot: Snapshot, synonyms: str) -> None:
        self.plan = Plan()
        self._snapshot, self._languages = snapshot, snapshot.languages
        self._synonyms = synonym_table(synonyms, self._languages[0])

    def compile(self, node: Node, positive: bool) -> Query | None:
        """None for a part that has nothing to look for."""
        if isinstance(node, Dates):
            return between(node)
        if isinstance(node, Not):
            unwanted = self.compile(node.part, not positive)
            return unwanted and without(Query.all_query(), unwanted)
        if isinstance(node, Text):
            terms = self.terms(node, positive)
            return all_of(each.query for each in terms) if terms else None
        parts = [query for part in node.parts if (query := self.compile(part, positive))]
        if isinstance(node, Near):
            parts += self._near(node)
        if not parts:
            return None
        return any_of(parts) if isinstance(node, Group) and node.join == "or" else all_of(parts)

    def terms(self, node: Text, positive: bool) -> list[QueryTerm]:
        """The text's terms. Those that a story should have, and not as a label, join the plan."""
        if node.field == "kind":
            self.plan.names_kind |= positive
            node = Text(_KINDS.get(node.text.lower(), node.text), node.field, node.manner)
        terms = list(self._read(node))
        for each in terms:
            each.query = self._query(each)
        if positive and node.field not in LABEL_FIELDS:
            terms = [self._join(each) for each in terms]
            self.plan.words += terms_in(node.text, self._languages[0])
            self.plan.text = f"{self.plan.text} {node.text}".strip()
        return terms

    def is_small(self, text: str) -> bool:
        return all(each.form in stop_words(self._languages[0]) for each in terms_in(text, self._languages[0]))

    def _join(self, new: QueryTerm) -> QueryTerm:
        for old in self.plan.terms:
            if (old.spellings, old.field) == (new.spellings, new.field):
                return old
        first = new.spellings[0]
        single = len(new.spellings) == len(first.words) == 1 and not first.prefix
        # The frequency is free, but it counts deleted stories, which matters only while it is small.
        new.stories = self._snapshot.searcher.doc_freq(new.field or first.layer, first.words[0]) if single else 0
        if new.stories < 2000:
            new.stories = self._snapshot.count(new.query)
        new.weight = self._snapshot.weight(new.stories)
        self.plan.terms.append(new)
        return new

    def _read(self, node: Text) -> Iterator[QueryTerm]:
        words = words_of(node.text)
        said = terms_of([word.text for word in words], self._languages[0])
        small = stop_words(self._languages[0])

        def made(first: int, end: int, spellings: list[Spelling]) -> QueryTerm:
            typed = node.text[int(words[said[first].first].start) : int(words[said[end - 1].last].end)]
            shares_word = any(0 <= at < len(said) and said[at].first == said[first].first for at in (first - 1, end))
            label = said[first].form if shares_word else re.sub(r"^[^\w$£€]+|[^\w%]+$", "", typed)
            return QueryTerm(label, spellings, node.field, said[first:end], len(self.plan.words) + first)

        if said and (node.manner != "plain" or self.is_small(node.text)):
            yield made(0, len(said), self._spell(node.text, "forms", prefix=node.manner == "prefix"))
            return
        stems = tuple(stem(each.form, self._languages[0]) for each in said)
        joins = [
            bool(_UNSPACED.match(one.form) and _UNSPACED.match(other.form))
            and words[one.last].end == words[other.first].start
            for one, other in pairwise(said)
        ]
        done = 0
        for at, each in enumerate(said):
            listed = next((end for end in range(at + 6, at, -1) if stems[at:end] in self._synonyms), 0)
            # Without spaces to go by, every two characters in a row are a term.
            end = min(listed, len(said)) or at + 1 + (at < len(joins) and joins[at])
            if end <= done or (not listed and all(part.form in small for part in said[at:end])):
                continue
            new = made(at, end, self._inflections([part.form for part in said[at:end]]))
            if len(self._languages) > 1 and end == at + 1 and (each.form[0].isdigit() or each.form != each.spoken):
                new.spellings += [way for way in self._spell(new.label, "stems") if way not in new.spellings]
            for other in self._synonyms[stems[at:end]] if listed else ():
                new.spellings += [way._replace(synonym=True) for way in self._spell(other, "stems")]
            done = end
            yield new

    def _inflections(self, forms: Sequence[str]) -> list[Spelling]:
        runs = (tuple(stem(form, language) for form in forms) for language in self._languages)
        return [Spelling("stems", words) for words in dict.fromkeys(runs)]

    def _spell(self, text: str, layer: Literal["forms", "stems"], prefix: bool = False) -> list[Spelling]:
        """The text as each of the archive's languages would have indexed it."""
        runs: list[tuple[str, ...]] = []
        for language in dict.fromkeys([*self._languages, "other"] if prefix else self._languages):
            forms = [each.form for each in terms_in(text, language)]
            if layer == "stems":
                runs.append(tuple(stem(form, language) for form in forms))
            else:  # "us" may have been typed for "U.S."
                runs += islice(product(*(dict.fromkeys((form, INITIALS.get(form, form))) for form in forms)), 8)
        return [Spelling(layer, words, prefix) for words in dict.fromkeys(runs) if words]

    def _query(self, each: QueryTerm) -> Query:
        queries = []
        for way in each.spellings:
            field = each.field or way.layer
            if way.prefix and len(way.words) == 1:
                queries.append(Query.regex_query(SCHEMA, field, f"{way.words[0].replace('.', '[.]')}.*"))
            else:
                queries += [_phrase(field, words) for words in self._completed(way, field)]
        return queries[0] if len(queries) == 1 else Query.disjunction_max_query(queries)

    def _completed(self, way: Spelling, field: str) -> list[tuple[str, ...]]:
        if not way.prefix:
            return [way.words]
        endings = self._snapshot.searcher.terms_with_prefix(field, way.words[-1], limit=MOST_SPELLINGS)
        return [(*way.words[:-1], ending) for ending, _ in endings]

    def _near(self, node: Near) -> Iterator[Query]:
        """Each part lies within the distance of the one before, in either order."""
        for one, other in pairwise(node.parts):
            field = one.field if isinstance(one, Text) and one.field else "stems"
            pairs = islice(product(self._runs(one, -1), self._runs(other, 0)), 4 * MOST_SPELLINGS)
            yield any_of(
                _phrase(field, words, node.distance) for left, right in pairs for words in (left + right, right + left)
            )

    def _runs(self, node: Node, side: int) -> list[tuple[str, ...]]:
        """The runs of stems that stand for an operand of NEAR, at the end of it that faces the other."""
        if isinstance(node, Dates | Not):
            return []
        if not isinstance(node, Text):
            parts = node.parts if isinstance(node, Group) and node.join == "or" else [node.parts[side]]
            return [run for part in parts for run in self._runs(part, side)]
        terms = list(self._read(node))
        runs = []
        for way in terms[side].spellings if terms else ():
            for words in self._completed(way, "forms"):
                runs += [words] if way.layer == "stems" else [each.words for each in self._inflections(words)]
        return list(dict.fromkeys(runs))


def _phrase(field: str, words: Sequence[str], slop: int = 0) -> Query:
    return Query.phrase_query(SCHEMA, field, list(words), slop) if len(words) > 1 else term(field, words[0])
