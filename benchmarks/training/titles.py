"""Learns the regressions that choose titles and check generated text, and prints how they do in cross-validation.

python -m benchmarks.training.titles DATA_FOLDER

It reads the labelled tuning programmes, text/wikinews and labels/title-candidates.txt. Run it again when the
sentences' roles, scores or editing change, or the parser, since their outputs are among its features.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from analysis.summaries.describe import describe
from analysis.summaries.linear_models import NamedFeatures, shipped_models
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.titles.choice import FALSE_COST, Candidate, admitted, read, worth
from analysis.summaries.titles.material import Material
from benchmarks.graded_titles import GRADES, Story, graded, training_stories
from benchmarks.summary_data import print_table
from benchmarks.training.regressions import Model, NamedExample, fitted, folds, write_models
from benchmarks.training.sources import checked

FALSE_C = 0.25  # the inverse of the L2 penalty
QUALITY_C = 0.012


class Graded(NamedTuple):
    story: Story
    candidate: Candidate
    truth: NamedFeatures
    quality: NamedFeatures
    grade: str


def graded_candidates(stories: Sequence[Story]) -> Iterator[Graded]:
    labels = graded(stories)
    for story in (story for story in stories if story.name in labels):
        material = Material(AnalysedStory(story.evidence), describe(story.evidence, "-").sentences)
        proposals = {title: confidence for title, _, confidence in labels[story.name] if confidence is not None}
        grades = {title: grade for title, grade, _ in labels[story.name] if grade != "-"}
        found = admitted(grades, material)
        for one, (truth, quality) in zip(found, read(found, [proposals] * len(found)), strict=True):
            yield Graded(story, one, truth, quality, grades[one.title])


def judges(examples: Sequence[Graded], judge: str = "") -> Iterator[tuple[str, Model]]:
    """Fits the regressions of a judge: the one that has the language models' reading, or the one that does not."""
    truths, qualities = [], []
    for story, candidate, truth, quality, grade in examples:
        if judge:
            truth, quality = candidate.trace.features, candidate.features
        truths.append(NamedExample(story.source, truth, grade))
        if grade != "false":
            qualities.append(NamedExample(story.source, truth | quality, grade))
    yield f"{judge}false", fitted(truths, "false", FALSE_C)
    for grade in ("good", "unfit"):
        yield judge + grade, fitted(qualities, grade, QUALITY_C, scaled=True)


def cross_validate(examples: Sequence[Graded]) -> None:
    """Prints the grades of the titles that are chosen, among the graded ones, for programmes that were left out."""
    chosen = {cost: Counter[str]() for cost in (2.0, 10.0, FALSE_COST)}
    for left_out in folds(one.story.source for one in examples):
        shipped_models().update(judges([one for one in examples if one.story.source not in left_out]))
        for _, group in groupby((one for one in examples if one.story.source in left_out), lambda one: one.story.name):
            own = list(group)
            for cost, grades in chosen.items():
                grades[max(own, key=lambda one: worth(one.truth, one.quality, false_cost=cost)).grade] += 1
    lines = (
        [f"{cost:g}", own.total(), *(f"{own[grade] / own.total():.1%}" for grade in GRADES)]
        for cost, own in chosen.items()
    )
    print_table(["cost of a false title", "stories", *GRADES], lines)


if __name__ == "__main__":
    found = list(graded_candidates(list(training_stories(checked(sys.argv[1], "titles")))))
    cross_validate(found)
    write_models("titles.json", [*judges(found), *judges(found, "unread, ")])
