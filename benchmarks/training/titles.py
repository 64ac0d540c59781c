"""Learns the regressions that choose titles and check generated text.

python -m benchmarks.training.titles DATA_FOLDER

It reads the labelled tuning programmes, text/wikinews and labels/title-candidates.txt. Run it again when the
sentence roles or the parser change, since their outputs are among its features.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.summaries.linear_models import NamedFeatures
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.titles.candidates import keys_in
from analysis.summaries.titles.choice import admitted, read
from analysis.summaries.titles.salience import LEAD_SENTENCES, Salience
from benchmarks.graded_titles import Story, graded, training_stories
from benchmarks.training.sentence_scores import write_models
from benchmarks.training.sources import checked

MIN_GROUPS = 8  # a feature must occur in so many programmes or articles, so that no story's own words are learnt


class Example(NamedTuple):
    story: str
    features: NamedFeatures
    label: object


def fitted(examples: Sequence[Example], wanted: object, inverse_penalty: float, scaled: bool = False) -> dict[str, Any]:
    """With `scaled`, measurements are put in standard deviations, which penalises them less than rare flags."""
    groups = defaultdict(set)
    for story, features, _ in examples:
        for name in (name for name, value in features.items() if value):
            groups[name].add(story if story.startswith("wikinews") else story.partition(" ")[0])
    table = DictVectorizer(sparse=not scaled)
    rows = table.fit_transform(
        {name: float(value) for name, value in one.features.items() if len(groups[name]) >= MIN_GROUPS}
        for one in examples
    )
    scales = np.where((rows % 0.5 != 0).mean(axis=0) > 0.1, rows.std(axis=0), 1) if scaled else 1
    model = LogisticRegression(C=inverse_penalty, max_iter=1000)
    model.fit(rows / scales, [one.label == wanted for one in examples])
    weights = zip(table.feature_names_, (model.coef_[0] / scales).round(2).tolist(), strict=True)
    return {
        "bias": round(float(model.intercept_[0]), 2),
        "wording": {name: one for name, one in weights if abs(one) >= 0.02},
    }


def term_examples(story: Story, salience: Salience) -> Iterator[Example]:
    wanted = keys_in(story.headline)
    return (Example(story.name, salience.term_features(key), key in wanted) for key in salience.uses)


def sentence_examples(story: Story, salience: Salience) -> Iterator[Example]:
    """In an article, the main fact is taken to be in the sentence that has most of the headline, and soonest."""
    lead = salience.analysed.sentences[:LEAD_SENTENCES]
    if story.piece:
        spans = story.piece.listed.get("main", [])
        main = [any(start <= words[len(words) // 2].start < end for start, end in spans) for words in lead]
    else:
        shared = [len(keys & keys_in(story.headline)) - 0.3 * at for at, keys in enumerate(salience.keys[: len(lead)])]
        main = [value == max(shared) for value in shared]
    return (Example(story.name, salience.sentence_features(at), label) for at, label in enumerate(main))


def learn(stories: Sequence[Story], saliences: Sequence[Salience]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, examples in (("term", term_examples), ("main", sentence_examples)):
        found = [one for pair in zip(stories, saliences, strict=True) for one in examples(*pair)]
        yield name, fitted(found, True, 0.3)
    yield from learn_judges(title_examples(stories, saliences))


def title_examples(stories: Sequence[Story], saliences: Sequence[Salience]) -> dict[str, list[Example]]:
    """Returns the graded titles by what is judged of them, with the model's reading and without."""
    found, labels = defaultdict(list), graded(stories)
    for story, salience in zip(stories, saliences, strict=True):
        own = labels.get(story.name, [])
        grades = {title: grade for title, grade, _ in own if grade != "-"}
        proposals = {title: confidence for title, _, confidence in own if confidence is not None}
        candidates = admitted(grades, salience)
        for one, (truth, quality) in zip(candidates, read(candidates, [proposals] * len(candidates)), strict=True):
            for name, features in (
                ("truth", truth),
                ("quality", truth | quality),
                ("unread, truth", one.trace.features),
                ("unread, quality", one.trace.features | one.features),
            ):
                found[name].append(Example(story.name, features, grades[one.title]))
    return found


def learn_judges(examples: dict[str, list[Example]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for judge in ("", "unread, "):
        true = [one for one in examples[f"{judge}quality"] if one.label != "false"]
        yield f"{judge}false", fitted(examples[f"{judge}truth"], "false", 0.4)
        for grade in ("good", "unfit"):
            yield judge + grade, fitted(true, grade, 0.06, scaled=True)


def main() -> None:
    stories = [story for story in training_stories(checked(sys.argv[1], "titles")) if story.evidence.transcript.words]
    saliences = [Salience(AnalysedStory(story.evidence)) for story in stories]
    write_models("titles.json", learn(stories, saliences))


if __name__ == "__main__":
    main()
