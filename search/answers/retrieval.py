"""Finds the stories in which to look for an answer, by the search's own ranking and within its filters."""

from typing import NamedTuple

from search.answers.question import Question
from search.index.snapshot import Snapshot
from search.query.filters import NOT_HIDDEN, Selection
from search.query.plan import QueryPlan, plan_query
from search.query.tree import relax_phrases
from search.ranking.candidates import Candidate
from search.ranking.scoring import score_candidates
from search.results import ALL_RETRIEVERS


class Retrieved(NamedTuple):
    plan: QueryPlan
    candidates: list[Candidate]  # best first


def find_stories(snapshot: Snapshot, question: Question, selection: Selection, synonyms: str) -> Retrieved:
    """There is no cut-off, since the reader judges better than the ranking whether a story answers."""
    scope = [*selection.queries(), *([NOT_HIDDEN] if selection.hiding else [])]
    # A quotation that is remembered wrongly is looked for as plain words.
    for tree in dict.fromkeys([question.sought, relax_phrases(question.sought)]):
        plan = plan_query(tree, snapshot, synonyms)
        plan.text = question.text.lower().rstrip("?.! ")  # meaning is taken from the whole question
        if candidates := score_candidates(snapshot, plan, scope, ALL_RETRIEVERS) if plan.terms else []:
            break
    if selection.filters.spoken:
        candidates = [each for each in candidates if any(match.how != "sound" for match in each.matches)]
    return Retrieved(plan, candidates)
