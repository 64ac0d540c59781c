"""Takes a question from its text to its answers: retrieve, read, weigh, merge."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from analysis.text.questions import expects_answer, is_in_english
from analysis.text.tokenisation import tokens
from analysis.timeline import Span, join_words
from library.quotations import disagreements, is_doubtful
from library.utterances import credit_at
from search.answers import results
from search.answers.changes import with_changes
from search.answers.combiner import MAX_ANSWERS, MIN_CONFIDENCE, SURE_CONFIDENCE, Features, features_of, worth_showing
from search.answers.contexts import Context, Sentence, find_contexts
from search.answers.merging import merged, other_airings
from search.answers.proposals import Proposal, propose
from search.answers.question import Question, question_of
from search.answers.results import Airing, Answer, Answers, Part
from search.answers.retrieval import find_stories
from search.index.snapshot import Snapshot
from search.query.filters import Selection
from search.query.parser import parse
from search.results import Filters

FOREIGN_DEPTH = 5  # top stories, among which one that cannot be read is worth a word
# One reading uses every core. People who ask at once take turns, so the first is not slowed, and nor are the pages.
_reading = threading.Lock()


class Findings(NamedTuple):
    contexts: list[Context]
    proposals: list[Proposal]
    features: list[Features]  # of each proposal
    unread: bool  # some of the best stories are not in English


def is_question(snapshot: Snapshot, query: str) -> bool:
    return expects_answer(question_of(parse(query, snapshot.detail_names)).text)


def ask(snapshot: Snapshot, query: str, filters: Filters, synonyms: str = "") -> Answers:
    selection = Selection(snapshot, parse(query, snapshot.detail_names), filters)
    question = question_of(selection.question)
    if not tokens(question.text):
        return Answers(query, notice=results.NO_QUESTION)
    if not is_in_english(question.text):
        return Answers(query, notice=results.NOT_ENGLISH)
    found = look_for(snapshot, question, selection, synonyms)
    if answers := answers_among(found, question):
        return Answers(query, answers)
    notice = results.NO_ANSWER_IN_FILTERS if selection.queries() or question.is_narrowed else results.NO_ANSWER
    return Answers(query, notice=f"{notice} {results.ONLY_ENGLISH_READ}" if found.unread else notice)


def look_for(snapshot: Snapshot, question: Question, selection: Selection, synonyms: str = "") -> Findings:
    plan, candidates = find_stories(snapshot, question, selection, synonyms)
    unread = any(each.entry.language != "en" for each in candidates[:FOREIGN_DEPTH])
    who_spoke = question.wants == "speaker"
    if not (contexts := find_contexts(candidates, plan, selection.window, who_spoke)):
        return Findings([], [], [], unread)
    written = question.written_like(each.text for each in contexts)
    with _reading:
        proposals = propose(written, contexts, plan.idf_shares, who_spoke)
    return Findings(contexts, proposals, features_of(proposals, question, plan.idf_shares), unread)


def answers_among(found: Findings, question: Question) -> list[Answer]:
    confidences = {found.proposals[place]: confidence for place, confidence in worth_showing(found.features)}
    groups = merged(list(confidences), question.wants == "yes or no")[:MAX_ANSWERS]
    return with_changes([_answer(group, confidences[group[0]], found.contexts) for group in groups])


def _answer(group: Sequence[Proposal], confidence: float, contexts: Sequence[Context]) -> Answer:
    best = group[0]
    repeats = sorted(other_airings(group, contexts), key=lambda pair: _instant(*pair))
    paragraph = best.sentence.paragraph
    disputed = {word for each in disagreements(paragraph.words, paragraph.alternatives) for word in each.shown}
    return Answer(
        best.text,
        _airing(best.context, best.shown, best),
        confidence,
        uncertain=confidence < SURE_CONFIDENCE,
        unlikely=confidence < MIN_CONFIDENCE,
        doubtful_words=any(is_doubtful(word) or word in disputed for word in best.words),
        repeats=[_airing(context, [sentence]) for context, sentence in repeats],
    )


def _instant(context: Context, sentence: Sentence) -> int:
    return context.candidate.entry.clock.instant(sentence.span.start)


def _airing(context: Context, shown: Sequence[Sentence], marked: Proposal | None = None) -> Airing:
    turns: list[list[Part]] = []
    for sentence in shown:
        parts = _marked(marked) if marked and sentence is marked.sentence else [Part(sentence.text)]
        if turns and not sentence.opens_turn:
            turns[-1] += [Part(" "), *parts]
        else:
            turns.append(parts)
    span = Span(shown[0].span.start, shown[-1].span.end)
    return Airing(context.story, span, turns, credit_at(dict.fromkeys(each.paragraph for each in shown), *span))


def _marked(proposal: Proposal) -> list[Part]:
    whole = proposal.sentence.text
    start = whole.index(proposal.text, len(join_words(proposal.sentence.words[: proposal.marked.first])))
    end = start + len(proposal.text)
    return [part for part in (Part(whole[:start]), Part(whole[start:end], marked=True), Part(whole[end:])) if part.text]
