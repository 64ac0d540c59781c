"""Retrieves the passages that might answer a question: the best paragraphs of the search's best stories."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from analysis.text.sentences import sentences
from analysis.timeline import Mark, Seconds, Span, Transcript, Word, join_words
from library.edits.anchors import ROUNDING
from library.models import Paragraph, Story
from library.utterances import Credit, credit_at
from search.index.entries import TermLayers, term_layers
from search.query.dates import Window
from search.query.matching import occurrences, speaker_turns
from search.query.plan import QueryPlan
from search.ranking.candidates import Candidate

# Chosen with benchmarks.answers.
STORY_DEPTH = 30  # stories whose paragraphs are considered
PARAGRAPH_DEPTH = 24  # paragraphs that the reranker reads
MEANING_WEIGHT = 2.5  # of a paragraph's cosine with the question, against its share of the question's rare words
STORY_WEIGHT = 1.5  # of its story's score
MAX_CONTEXT_WORDS = 130
MAX_HEADING_CHARACTERS = 120


@dataclass(frozen=True, eq=False)
class Sentence:
    words: list[Word]
    paragraph: Paragraph
    terms: frozenset[int]  # those of the question that it has, by their places in the plan
    may_answer: bool  # it passes the filters that choose times and speakers
    opens_turn: bool
    speaker: str  # named for the models, if the question is about them or asks who spoke

    @property
    def lead_in(self) -> list[str]:
        return f"{self.speaker} said:".split() if self.speaker else []

    @cached_property
    def text(self) -> str:
        return join_words(self.words)

    @property
    def span(self) -> Span:
        return Span(self.words[0].start, self.words[-1].end)

    @cached_property
    def credit(self) -> Credit:
        return credit_at([self.paragraph], *self.span)


@dataclass(frozen=True, eq=False)
class Context:
    """A context is a run of sentences for the models to read, after the title of their story."""

    story: Story
    candidate: Candidate
    nearby: list[Sentence]  # its own sentences, and those around them
    own: range  # their places in `nearby`
    prior: float  # by which it was retrieved

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Returns its own sentences and the one before them, on which the first may lean."""
        return self.nearby[max(self.own.start - 1, 0) : self.own.stop]

    @cached_property
    def heading(self) -> str:
        title = self.story.title[:MAX_HEADING_CHARACTERS].rstrip(".… ")
        return f"{title}." if title and self.story.title_origin != "label" else ""

    @cached_property
    def body(self) -> str:
        return " ".join(part for each in self.sentences for part in (*each.lead_in, each.text))

    @property
    def text(self) -> str:
        return f"{self.heading} {self.body}".strip()


class _Place(NamedTuple):
    """A place is a paragraph as the index knows it."""

    prior: float
    candidate: Candidate
    at: Seconds  # its middle


def find_contexts(candidates: Sequence[Candidate], plan: QueryPlan, window: Window, who_spoke: bool) -> list[Context]:
    """Returns contexts in English, best first. Their words come from the database, so they are as last corrected."""
    readable = [each for each in candidates if each.entry.language == "en"][:STORY_DEPTH]
    places = [place for candidate in readable for place in _places(candidate, plan, window)]
    places = sorted(places, key=lambda place: -place.prior)[:PARAGRAPH_DEPTH]
    stories = Story.objects.select_related("recording").in_bulk({place.candidate.key for place in places})
    split = cache(partial(_sentences, plan=plan, window=window, who_spoke=who_spoke))
    contexts = []
    for place, before, own, after in _paragraphs_at(places):
        if place.candidate.key not in stories or own.language.partition("-")[0] not in ("en", ""):
            continue
        earlier, middle, later = (split(each, place.candidate) if each else [] for each in (before, own, after))
        nearby = [*earlier, *middle, *later]
        contexts += [
            Context(stories[place.candidate.key], place.candidate, nearby, run, place.prior)
            for run in _runs(nearby, range(len(earlier), len(earlier) + len(middle)))
            if any(nearby[at].may_answer for at in run)
        ]
    return contexts[:PARAGRAPH_DEPTH]


def _places(candidate: Candidate, plan: QueryPlan, window: Window) -> Iterator[_Place]:
    """Scores a story's paragraphs by their words and speakers, those of the one before, and their meaning."""
    entry, shares = candidate.entry, plan.idf_shares
    found: dict[int, set[int]] = {}
    for match in candidate.matches:
        found.setdefault(entry.paragraph_at(match.first), set()).add(match.term)
    for name, turn in entry.turns:
        for number in range(entry.paragraph_at(turn.start), entry.paragraph_at(turn.stop - 1) + 1):
            found.setdefault(number, set()).update(_terms_naming(name, plan))
    turns = speaker_turns(entry, plan.speakers) if plan.speakers else [range(len(entry.tokens))]
    for number, ((first, end), cosine) in enumerate(zip(pairwise(entry.breaks), candidate.cosines, strict=False)):
        if first == end or not any(turn.start < end and first < turn.stop for turn in turns):
            continue
        if window.is_open or any(window.holds(entry.clock, entry.time_of(at)) for at in (first, end - 1)):
            own, before = found.get(number, set()), found.get(number - 1, set())
            coverage = sum(shares[term] for term in own) + sum(shares[term] for term in before - own) / 2
            prior = coverage + MEANING_WEIGHT * cosine + STORY_WEIGHT * candidate.score
            yield _Place(prior, candidate, entry.time_of((first + end) // 2))


def _terms_naming(speaker: str, plan: QueryPlan) -> set[int]:
    """Returns the question's terms that are a speaker's name, provided that the surname is among them."""
    whole, surname = _layers(speaker), _layers(speaker.rpartition(" ")[2])
    is_named = any(occurrences(surname, term) for term in plan.terms)
    return {number for number, term in enumerate(plan.terms) if is_named and occurrences(whole, term)}


@lru_cache(maxsize=1000)
def _layers(name: str) -> TermLayers:
    return term_layers(name, "en")


def _paragraphs_at(places: Sequence[_Place]) -> Iterator[tuple[_Place, Paragraph | None, Paragraph, Paragraph | None]]:
    """Yields each place with its paragraph between those next to it, unless that has just been deleted."""
    starts: dict[int, dict[int, Seconds]] = defaultdict(dict)
    theirs = Paragraph.objects.filter(story__in={place.candidate.key for place in places})
    for key, row, start in theirs.values_list("story", "id", "start"):
        starts[key][row] = start
    wanted = []
    for place in places:
        own = starts[place.candidate.key]
        at = max(bisect_right(list(own.values()), place.at + ROUNDING), 1)
        wanted.append([0, *own, 0, 0][at - 1 : at + 2])
    loaded = Paragraph.objects.in_bulk({row for rows in wanted for row in rows})
    for place, (before, row, after) in zip(places, wanted, strict=True):
        if row in loaded:
            yield place, loaded.get(before), loaded[row], loaded.get(after)


def _sentences(
    paragraph: Paragraph, candidate: Candidate, plan: QueryPlan, window: Window, who_spoke: bool
) -> list[Sentence]:
    entry = candidate.entry
    changes = [turn.start for turn in paragraph.turns if turn.start >= paragraph.start]
    turns = speaker_turns(entry, plan.speakers) if plan.speakers else []
    found, reached = [], -1.0
    for words in sentences(Transcript(paragraph.words, marks=[Mark("speaker", at) for at in changes])):
        start = words[0].start
        first, end = entry.tokens["start"].searchsorted([start - ROUNDING, words[-1].start + ROUNDING]).tolist()
        middle = (first + end) // 2
        speaker = next((name for name, turn in entry.turns if middle in turn), "")
        naming = _terms_naming(speaker, plan)
        theirs = not plan.speakers or any(middle in turn for turn in turns)
        sentence = Sentence(
            words,
            paragraph,
            terms=frozenset(match.term for match in candidate.matches if first <= match.first < end) | naming,
            may_answer=theirs and window.holds(entry.clock, start),
            opens_turn=any(reached < at <= start for at in changes),
            speaker=speaker if naming or who_spoke else "",
        )
        found.append(sentence)
        reached = words[-1].start
    return found


def _runs(nearby: list[Sentence], own: range) -> Iterator[range]:
    """Cuts a paragraph that is too long for the models."""
    first, words = own.start, 0
    for at in own:
        if words and words + len(nearby[at].words) > MAX_CONTEXT_WORDS:
            yield range(first, at)
            first, words = at, 0
        words += len(nearby[at].words)
    yield range(first, own.stop)
