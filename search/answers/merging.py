"""Makes one answer of all the proposals that say the same, and finds its other airings."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from analysis.text.normalisation import terms_in
from analysis.text.tokenisation import STOP_WORDS, stem
from analysis.timeline import letters
from search.answers.contexts import Context, Sentence
from search.answers.proposals import Proposal

MIN_SHARED_TERMS = 0.66  # the share of the shorter one's terms that two wordings have in common
MIN_SPELLING_RATIO = 85  # per cent, between two spellings of one name
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")
_SCALES = frozenset({"hundred", "thousand", "million", "billion", "trillion"})
_NEGATIONS = frozenset({"no", "not", "never", "nobody", "none", "nothing", "neither", "nor", "cannot", "without"})


class Gist(NamedTuple):
    """A gist is what two wordings must share to say the same."""

    terms: frozenset[str]
    figures: frozenset[str]
    negated: bool


@lru_cache(maxsize=2000)
def gist(text: str) -> Gist:
    forms = [_ORDINAL_ENDING.sub("", term.form) for term in terms_in(text.lower())]
    return Gist(
        frozenset(stem(form) for form in forms if form not in STOP_WORDS),
        frozenset(form for form in forms if form[0].isdigit() or form in _SCALES),
        any(form in _NEGATIONS or form.endswith("n't") for form in forms),
    )


def same_answer(one: str, other: str) -> bool:
    """Says whether two wordings agree: "35" and "thirty-five people" do, "35" and "36" do not."""
    first, second = gist(one), gist(other)
    if first.negated != second.negated:
        return False
    if first.figures and second.figures:
        nested = first.figures <= second.figures or second.figures <= first.figures
        return nested and first.figures & _SCALES == second.figures & _SCALES
    shared, fewer = len(first.terms & second.terms), min(len(first.terms), len(second.terms))
    return shared >= MIN_SHARED_TERMS * fewer > 0 or ratio(letters(one), letters(other)) >= MIN_SPELLING_RATIO


def merged(proposals: Sequence[Proposal], yes_or_no: bool) -> list[list[Proposal]]:
    """Groups proposals, which come best first. One whose sentence is already on show adds nothing, and is dropped."""
    groups: list[list[Proposal]] = []
    for proposal in proposals:
        if any(proposal.sentence in each.shown for group in groups for each in group):
            continue
        if group := next((group for group in groups if _agree(group[0], proposal, yes_or_no)), None):
            group.append(proposal)
        elif not any(_adds_nothing(proposal, group[0]) for group in groups):
            groups.append([proposal])
    return groups


def _adds_nothing(proposal: Proposal, better: Proposal) -> bool:
    """Says whether it would only show a better answer's sentences again. Another figure next to them is news."""
    beside = [] if gist(proposal.text).figures else proposal.shown
    return any(_reworded(proposal.sentence, each) for each in better.shown) or any(
        _reworded(each, better.sentence) for each in beside
    )


def _agree(one: Proposal, other: Proposal, yes_or_no: bool) -> bool:
    """The same words may be marked in "it was a tornado" and in "it was not a tornado"."""
    opposed = yes_or_no and gist(one.sentence.text).negated != gist(other.sentence.text).negated
    return not opposed and same_answer(one.answer, other.answer)


def _reworded(one: Sentence, other: Sentence) -> bool:
    """Says whether two sentences are one, as captioned or heard twice."""
    if ratio(letters(one.text), letters(other.text)) < MIN_SPELLING_RATIO:
        return False
    first, second = gist(one.text), gist(other.text)
    return (first.figures, first.negated) == (second.figures, second.negated)


def other_airings(group: Sequence[Proposal], contexts: Sequence[Context]) -> Iterator[tuple[Context, Sentence]]:
    """Yields, for each other story that gives the answer, its first sentence that does. Some were never read."""
    answer, seen = gist(group[0].answer).terms, {group[0].context.story.id}
    unread = (
        (context, sentence)
        for context in contexts
        for sentence in context.sentences
        if sentence.may_answer
        and any(_reworded(sentence, each.sentence) for each in group)
        and answer <= gist(f"{sentence.speaker} {sentence.text}").terms
    )
    for context, sentence in (*((each.context, each.sentence) for each in group), *unread):
        if context.story.id not in seen:
            seen.add(context.story.id)
            yield context, sentence
