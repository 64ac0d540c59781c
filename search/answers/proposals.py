"""Proposes answers: the reranker picks contexts, and the reader marks words in their sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from analysis.text import embeddings
from analysis.text.reader import MarkedSpan, Reading, read
from analysis.text.tokenisation import tokens
from analysis.timeline import Span, Word, join_words, overlap
from search.answers.contexts import Context, Sentence
from search.index.entries import unpunctuated

# Chosen with benchmarks.answers.
READ_DEPTH = 7  # different contexts that the reader reads
PRIOR_WEIGHT = 4.0  # of a context's score in retrieval, against the reranker's log odds
PROPOSALS_A_CONTEXT = 2


@dataclass(frozen=True, eq=False)
class Proposal:
    """A proposal is some words of a sentence that may answer the question."""

    context: Context
    place: int  # of its sentence in the context's `nearby`
    marked: MarkedSpan  # among that sentence's words
    relevance: float  # the reranker's log odds for the whole context
    shown: Sequence[Sentence]  # its sentence, and perhaps a neighbour

    @property
    def sentence(self) -> Sentence:
        return self.context.nearby[self.place]

    @property
    def words(self) -> list[Word]:
        return self.sentence.words[self.marked.first : self.marked.last + 1]

    @cached_property
    def text(self) -> str:
        return unpunctuated(join_words(self.words))


def propose(question: str, contexts: Sequence[Context], shares: Sequence[float]) -> list[Proposal]:
    """Returns each sentence's best words once. `shares` has each term's share of the question's IDF."""
    distinct = _without_repeats(contexts)
    scored = zip(embeddings.cross_encoder_scores(question, [each.text for each in distinct]), distinct, strict=True)
    chosen = sorted(scored, key=lambda pair: -pair[0] - PRIOR_WEIGHT * pair[1].prior)[:READ_DEPTH]
    readings = read(question, [_words_to_read(context) for _, context in chosen])
    proposals = [
        Proposal(context, place, marked, relevance, _shown(context, place, shares))
        for (relevance, context), reading in zip(chosen, readings, strict=True)
        for place, marked in _best_spans(context, reading)
    ]
    rising = sorted((each for each in proposals if each.text), key=lambda each: each.marked.margin)
    return list({each.sentence: each for each in rising}.values())


def _without_repeats(contexts: Sequence[Context]) -> list[Context]:
    """Ten airings of one script must not keep the reader from an eleventh, in which a single word has changed."""
    kept: dict[frozenset[str], Context] = {}
    for context in contexts:
        kept.setdefault(frozenset(tokens(context.body)), context)
    return list(kept.values())


def _words_to_read(context: Context) -> list[str]:
    return [*context.heading.split(), *(word.text for each in context.sentences for word in each.words)]


def _best_spans(context: Context, reading: Reading) -> list[tuple[int, MarkedSpan]]:
    """A title is nobody's words, so no answer is taken from it."""
    spans = sorted(_spans(context, reading), key=lambda pair: -pair[1].margin)
    return spans[:PROPOSALS_A_CONTEXT]


def _spans(context: Context, reading: Reading) -> Iterator[tuple[int, MarkedSpan]]:
    lengths = [len(each.words) for each in context.sentences]
    starts = accumulate(lengths, initial=len(reading.starts) - sum(lengths))
    for sentence, start in zip(context.sentences, starts, strict=False):
        if sentence.may_answer and (span := reading.best_span(start, start + len(sentence.words))):
            yield context.nearby.index(sentence), span._replace(first=span.first - start, last=span.last - start)


def _shown(context: Context, place: int, shares: Sequence[float]) -> Sequence[Sentence]:
    """Adds to a sentence the neighbour that has more of the question, if the two can be quoted under one name."""
    nearby, own = context.nearby, context.nearby[place]

    def fits(at: int) -> bool:
        between = Span(nearby[min(at, place)].span.end, nearby[max(at, place)].span.start)
        lost = any(overlap(Span(*gap), between) for gap in context.story.gaps)
        return nearby[at].may_answer and nearby[at].credit.name == own.credit.name and not lost

    def gain(at: int) -> tuple[float, bool, bool]:
        one_speaker = not nearby[max(at, place)].opens_turn
        return sum(shares[term] for term in nearby[at].terms - own.terms), one_speaker, at > place

    other = max((at for at in (place - 1, place + 1) if 0 <= at < len(nearby) and fits(at)), key=gain, default=place)
    return nearby[min(place, other) : max(place, other) + 1]
