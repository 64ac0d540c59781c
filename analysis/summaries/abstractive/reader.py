"""Asks the model that writes headlines whether a text follows from another, and how well one reads."""

from collections.abc import Sequence
from functools import cache
from math import exp, log
from statistics import fmean
from typing import TYPE_CHECKING

from analysis.pretrained.catalogue import HEADLINE_WRITER
from analysis.summaries.linear_models import NamedFeatures

if TYPE_CHECKING:
    from analysis.pretrained.seq2seq import Seq2Seq

LANES = 4
QUESTION = '{}\n\nDoes this imply that "{}"?\n\nOPTIONS:\n- yes\n- no'
NO_STORY = "Write a news headline."  # shown the story, the model would find its garbled words likely
MIN_CHANCE = 0.001


@cache
def writer() -> "Seq2Seq":
    from analysis.pretrained.seq2seq import Seq2Seq  # only workers load the model's runtime

    return Seq2Seq(HEADLINE_WRITER, LANES)


def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Returns the log odds that each premise implies its claim."""
    answers = _scored([QUESTION.format(*pair) for pair in pairs], ["yes"] * len(pairs))
    return [log((exp(yes) + MIN_CHANCE) / (1 - exp(yes) + MIN_CHANCE)) for yes, *_ in answers]


def fluency(titles: Sequence[str]) -> list[NamedFeatures]:
    """Describes how surprising each title's tokens are. A garbled word is, and so is an end in mid-phrase."""
    return [
        {
            "fluency": fmean(tokens),
            "fluency, in all": sum(tokens) / 20,
            "fluency, worst token": min(tokens[1:]) / 4,
            "fluency, worst tokens": fmean(sorted(tokens[1:])[:3]) / 3,
            "fluency, of the end": tokens[-1] / 2,
        }
        for tokens in _scored([NO_STORY] * len(titles), titles)
    ]


def _scored(prompts: Sequence[str], answers: Sequence[str]) -> list[list[float]]:
    return writer().log_probabilities(prompts, answers) if prompts else []
