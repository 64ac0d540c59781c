"""Weighs proposals against each other and against giving no answer, with a learnt linear model."""

import json
from collections.abc import Sequence
from math import exp
from pathlib import Path

from search.answers.merging import gist
from search.answers.proposals import Proposal
from search.answers.question import Question

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())
MAX_ANSWERS = 3
# Chosen with benchmarks.answers.
MIN_CONFIDENCE = 0.25  # of the first answer, for there to be any
MIN_RIVAL_CONFIDENCE = 0.04  # of any other
SURE_CONFIDENCE = 0.8  # below which an answer is marked as uncertain

Features = dict[str, float]


def features_of(proposals: Sequence[Proposal], question: Question, shares: Sequence[float]) -> list[Features]:
    """`shares` has each term's share of the question's IDF."""
    asked, wants = gist(question.text).terms, question.wants
    best_score = max((each.context.candidate.score for each in proposals), default=0.0)

    def features(proposal: Proposal) -> Features:
        story, marked = proposal.context.candidate, gist(proposal.answer)
        return {
            "bias": 1.0,
            "reader": proposal.marked.margin,
            "reranker": proposal.relevance,
            "story_behind": best_score - story.score,
            "story_coverage": sum(shares[term] for term in story.found_terms() | proposal.sentence.terms),
            "echo": len(marked.terms & asked) / len(marked.terms) if marked.terms else 1.0,
            "open_question": wants in ("reason", "statement", "yes or no"),  # which the reader undervalues
            "no_figure": wants == "number" and not marked.figures,
            "no_name": wants in ("name", "speaker")
            and proposal.answer.islower()
            and not proposal.sentence.text.islower(),
        }

    return [features(each) for each in proposals]


def worth_showing(features: Sequence[Features]) -> list[tuple[int, float]]:
    """Returns places in the list with their confidences, best first, or nothing if no answer is likely enough.

    The best one's confidence is its probability against no answer. The others' fall with their odds against the best.
    """
    odds = [exp(sum(WEIGHTS[name] * value for name, value in each.items())) for each in features]
    confidences = [each / (1 + max(odds)) for each in odds]
    if max(confidences, default=0.0) < MIN_CONFIDENCE:
        return []
    return sorted(
        (each for each in enumerate(confidences) if each[1] >= MIN_RIVAL_CONFIDENCE), key=lambda each: -each[1]
    )
