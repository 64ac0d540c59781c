"""Turns a query's tree into the terms to look for, and the Tantivy queries that a story must or may satisfy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product

from tantivy import Query

from analysis.text.forms import Term, terms_in
from analysis.text.questions import subject_of
from search.index.clauses import all_of, any_of, one_of, phrase, within, without
from search.index.schema import CONTENT_FIELDS, LABEL_FIELDS, SCHEMA
from search.index.snapshot import Snapshot
from search.query.filters import between
from search.query.spelling import Speller, without_straddlers
from search.query.terms import Name, QueryTerm, Spelling, sayings
from search.query.tree import Dates, Group, Near, Node, Not, Text, parts_of

MOST_SPELLINGS = 32  # variants of one term inside a phrase or NEAR
SHORT = 3  # in a query of so few, every term is meant
_KINDS = {"advert": "commercial", "adverts": "commercial", "ad": "commercial", "ads": "commercial"}


@dataclass
class Plan:
    terms: list[QueryTerm] = field(default_factory=list)
    required: list[Query] = field(default_factory=list)
    words: list[Term] = field(default_factory=list)  # all that the terms were typed among
    text: str = ""  # the same, for the models
    speakers: list[Name] = field(default_factory=list)  # if there are any, only their words count
    names_kind: bool = False
    by_sound: list[int] = field(default_factory=list)  # stories that satisfy an AND or an OR only with a sound-alike

    @property
    def wanted(self) -> dict[int, QueryTerm]:
        """Returns the terms that a story may lack, by their places in `terms`."""
        return {number: each for number, each in enumerate(self.terms) if each.wanted}

    @property
    def shares(self) -> list[float]:
        """Returns each term's share of the query's total IDF."""
        total = sum(each.weight for each in self.terms)
        return [each.weight / total for each in self.terms]

    @property
    def short(self) -> bool:
        return len(self.terms) <= SHORT

    @property
    def complete(self) -> Query:
        """Returns the query for the stories that have every term."""
        return all_of([*self.required, *(each.query for each in self.wanted.values())])


def plan_of(tree: Node, snapshot: Snapshot, synonyms: str = "", heard: Mapping[str, Query] | None = None) -> Plan:
    """Plans the query.

    `heard` maps the labels of some operands of AND and OR to further stories that count as having them.
    """
    planner = _Planner(snapshot, synonyms, heard or {})
    plan, small = planner.plan, []
    planner.restrict_to(_speakers(tree))
    for part in parts_of(tree, "implicit"):
        if not (isinstance(part, Text) and part.plain):
            planner.require(part)
        elif planner.speller.is_small(subject := subject_of(part.text)):
            small.append(part)
        else:
            for each in planner.terms(Text(subject), positive=True):
                each.wanted = each.audible = True
    # Stop words alone are a phrase, as in "The Who". Beside other terms they are ignored.
    for part in small if not plan.terms else ():
        planner.require(part)
    plan.terms = without_straddlers(plan.terms)
    return plan


def _speakers(tree: Node) -> Iterator[Text]:
    """Yields the `speaker:` operands that restrict the whole query: every matching story has at least one of them."""
    for part in parts_of(tree, "implicit", "and"):
        either = parts_of(part, "or")
        named = [each for each in either if isinstance(each, Text) and each.field == "speaker"]
        if len(named) == len(either):
            yield from named
        elif isinstance(part, Group) and part.join != "or":
            yield from _speakers(part)


class _Planner:
    def __init__(self, snapshot: Snapshot, synonyms: str, heard: Mapping[str, Query]) -> None:
        self.plan, self.speller = Plan(), Speller(snapshot, synonyms)
        self._snapshot, self._heard = snapshot, heard

    def restrict_to(self, speakers: Iterator[Text]) -> None:
        self.plan.speakers = [name for each in speakers if (name := self.terms(each, positive=True))]

    def require(self, node: Node) -> None:
        if query := self._compile(node, positive=True, by_sound=True):
            self.plan.required.append(query)

    def terms(self, node: Text, positive: bool) -> list[QueryTerm]:
        """Returns the text's terms, and adds to the plan those that a story should have, other than as a label."""
        if node.field == "kind":
            self.plan.names_kind |= positive
            node = Text(_KINDS.get(node.text.lower(), node.text), node.field, node.manner)
        terms = self.speller.terms(node)
        for each in terms:
            each.query = self._query(each)
            if node.field in ("source", "programme") and not self._snapshot.top(each.query, 1):
                # Captures are named by call signs: `fox` and `"Fox News"` are FOXNEWSW.
                start = Spelling("forms", ("".join(word.form for word in each.said),), prefix=True)
                each.query = self._query(replace(each, spellings=[start]))
        if positive and node.field in ("", *CONTENT_FIELDS):
            terms = [self._join(each) for each in terms]
            self.plan.words += terms_in(node.text, self.speller.language)
            self.plan.text = f"{self.plan.text} {node.text}".strip()
        return terms

    def _compile(self, node: Node, positive: bool, by_sound: bool) -> Query | None:
        """Returns Tantivy's query for the node, or None if the node has nothing to look for."""
        if isinstance(node, Dates):
            return between(node)
        if isinstance(node, Not):
            unwanted = self._compile(node.part, not positive, by_sound=False)
            return unwanted and without(Query.all_query(), unwanted)
        if isinstance(node, Text):
            by_sound = by_sound and node.plain and not self.speller.is_small(node.text)
            parts = [self._or_heard(each) if by_sound else each.query for each in self.terms(node, positive)]
        else:
            by_sound = by_sound and isinstance(node, Group)
            parts = [query for part in node.parts if (query := self._compile(part, positive, by_sound))]
            parts += self._near(node) if isinstance(node, Near) else []
        if not parts:
            return None
        return any_of(parts) if isinstance(node, Group) and node.join == "or" else all_of(parts)

    def _or_heard(self, each: QueryTerm) -> Query:
        each.audible = True
        return any_of([each.query, self._heard[each.label]]) if each.label in self._heard else each.query

    def _join(self, new: QueryTerm) -> QueryTerm:
        for old in self.plan.terms:
            if (old.spellings[0], old.field) == (new.spellings[0], new.field):
                return old
        first = new.spellings[0]
        single = len(new.spellings) == len(first.words) == 1 and not first.prefix
        # The frequency is free, but it counts deleted stories, which matters only while it is small.
        new.stories = self._snapshot.searcher.doc_freq(new.field or first.layer, first.words[0]) if single else 0
        if new.stories < 2000:
            new.stories = self._snapshot.count(new.query)
        new.weight = self._snapshot.weight(new.stories)
        new.position += len(self.plan.words)
        if self.plan.speakers and not new.field:
            new.query = within(new.query, [self._said_by_speakers(new)])
        self.plan.terms.append(new)
        return new

    def _said_by_speakers(self, each: QueryTerm) -> Query:
        """Returns the query for the stories in which the named speakers say the term.

        The postings do not know who said a word, so the speakers' stories that have it are read.
        """
        theirs = any_of(all_of(word.query for word in name) for name in self.plan.speakers)
        entries = map(self._snapshot.entry, self._snapshot.addresses(all_of([each.query, theirs])))
        return one_of("key", [entry.key for entry in entries if sayings(entry, each, self.plan.speakers)])

    def _query(self, each: QueryTerm) -> Query:
        queries = []
        for way in each.spellings:
            field = each.field or way.layer
            if each.field not in ("", *CONTENT_FIELDS, *LABEL_FIELDS):
                field, way = "detail", way._replace(words=tuple(f"{each.field}:{word}" for word in way.words))
            if way.prefix and len(way.words) == 1:
                queries.append(Query.regex_query(SCHEMA, field, f"{way.words[0].replace('.', '[.]')}.*"))
            else:
                queries += [phrase(field, words) for words in self._completed(way, field)]
        return queries[0] if len(queries) == 1 else Query.disjunction_max_query(queries)

    def _completed(self, way: Spelling, field: str) -> list[tuple[str, ...]]:
        if not way.prefix:
            return [way.words]
        endings = self._snapshot.searcher.terms_with_prefix(field, way.words[-1], limit=MOST_SPELLINGS)
        return [(*way.words[:-1], ending) for ending, _ in endings]

    def _near(self, node: Near) -> Iterator[Query]:
        """Yields queries that each part lie within the distance of the one before, in either order."""
        for one, other in pairwise(node.parts):
            field = one.field if isinstance(one, Text) and one.field in (*CONTENT_FIELDS, *LABEL_FIELDS) else "stems"
            pairs = islice(product(self._runs(one, -1), self._runs(other, 0)), 4 * MOST_SPELLINGS)
            yield any_of(
                phrase(field, words, node.distance) for left, right in pairs for words in (left + right, right + left)
            )

    def _runs(self, node: Node, side: int) -> list[tuple[str, ...]]:
        """Returns the runs of stems that stand for an operand of NEAR, at the end of it that faces the other."""
        if isinstance(node, Dates | Not):
            return []
        if not isinstance(node, Text):
            parts = node.parts if isinstance(node, Group) and node.join == "or" else [node.parts[side]]
            return [run for part in parts for run in self._runs(part, side)]
        terms = self.speller.terms(node)
        runs = []
        for way in terms[side].spellings if terms else ():
            for words in self._completed(way, "forms"):
                runs += [words] if way.layer == "stems" else [each.words for each in self.speller.inflections(words)]
        return list(dict.fromkeys(runs))
