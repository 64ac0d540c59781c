"""Learns to find slips, to mend them and to find lead-ins, and prints how each does in cross-validation.

python -m benchmarks.training.editing DATA_FOLDER

It reads the labelled tuning programmes, labels/mends.tsv and labels/lead-ins.tsv.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

from analysis.summaries.editing import lead_ins, mending
from analysis.summaries.editing.editor import Editor
from analysis.summaries.editing.slips import slip_features, slip_odds, surprisals
from analysis.summaries.english.syntax import bare
from analysis.summaries.linear_models import Floats, chance, shipped_models
from benchmarks.labelled import LABELS
from benchmarks.summary_data import LabelledStory, labelled_stories, lead_in_labels
from benchmarks.training.regressions import Model, NamedExample, fitted, folds, write_models
from benchmarks.training.sources import checked

OPENING_SENTENCES = 4  # of each story, which are read together with those that state its main fact
MIN_WORDS = 5
MEND_C = 3.0  # the inverse of the L2 penalty
LEAD_IN_C = 1.5
MIN_SOURCES = 3  # programmes that must have a feature, since lead-ins and mends are few


class Read(NamedTuple):
    """A sentence, as the language model read it."""

    programme: str
    words: list[str]
    surprisal: Floats
    uses: dict[str, int]
    label: int


def read(stories: Sequence[LabelledStory], labels: Sequence[dict[int, int]]) -> list[Read]:
    """Reads each story's labelled sentences. One that is said again counts once."""
    found = {}
    for story, labelled in zip(stories, labels, strict=True):
        uses = Editor(story.analysed).uses
        for at, label in labelled.items():
            found.setdefault(story.analysed.texts[at], (story.programme, uses, label))
    texts = [text.split() for text in found]
    return [
        Read(programme, words, surprisal, uses, label)
        for words, surprisal, (programme, uses, label) in zip(texts, surprisals(texts), found.values(), strict=True)
    ]


def garble_labels(story: LabelledStory) -> dict[int, int]:
    return {
        at: label.garbled
        for at, (label, words) in enumerate(zip(story.labels, story.analysed.sentences, strict=True))
        if (at < OPENING_SENTENCES or label.main) and len(words) >= MIN_WORDS and label.role == "reports"
    }


def fit_slips(sentences: Sequence[Read]) -> Model:
    """Learns which words are slips from labels of whole sentences, whose odds are the sum of their words'."""
    table = np.vstack([slip_features(*one[1:4]).table for one in sentences])
    owners = np.repeat(np.arange(len(sentences)), [len(one.words) for one in sentences])
    labels = np.array([one.label for one in sentences], float)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(table @ weights[1:] + weights[0], -30, 20))
        sums = np.bincount(owners, odds)
        errors = odds * (1 / (1 + sums) - labels / sums)[owners]
        value = np.log1p(sums).sum() - labels @ np.log(sums) + weights[1:] @ weights[1:] / 2
        return value, np.append(errors.sum(), table.T @ errors + weights[1:])

    bias, *weights = minimize(loss, np.append(-5, np.zeros(table.shape[1])), jac=True, method="L-BFGS-B").x.round(2)
    return {"bias": bias, "table": weights, "wording": {}}


def report_slips(sentences: Sequence[Read]) -> None:
    found = []
    for left_out in folds(one.programme for one in sentences):
        shipped_models()["slip"] = fit_slips([one for one in sentences if one.programme not in left_out])
        found += [(one.label, slip_odds(*one[1:4]).sum()) for one in sentences if one.programme in left_out]
    print(f"slip: the AUC is {roc_auc_score(*zip(*found, strict=True)):.2f} on {len(found)} sentences")


def mend_examples(sentences: Sequence[Read]) -> Iterator[NamedExample]:
    right = set((LABELS / "mends.tsv").read_text().splitlines())
    for programme, words, surprisal, uses, _ in sentences:
        for (_, first, stop, text), features in mending.weighed_mends(words, slip_odds(words, surprisal, uses), uses):
            # Words that are left out are listed with the word that follows them.
            listed = f"{' '.join(map(bare, words[first : stop + (not text)]))}\t{bare(text)}"
            yield NamedExample(programme, features, listed in right)


def lead_in_examples(sentences: Sequence[Read]) -> Iterator[NamedExample]:
    for one in sentences:
        for size, features in lead_ins.lead_in_features(*one[1:4]):
            yield NamedExample(one.programme, features, size == one.label)


def fit_and_report(name: str, examples: Sequence[NamedExample], inverse_penalty: float, least: float) -> Model:
    taken = []
    for left_out in folds(one.source for one in examples):
        rest = [one for one in examples if one.source not in left_out]
        shipped_models()[name] = fitted(rest, True, inverse_penalty, min_sources=MIN_SOURCES)
        taken += [one.label for one in examples if one.source in left_out and chance(name, one.features) >= least]
    print(f"{name}: {sum(taken)} of {len(taken)} are right, out of {sum(one.label for one in examples)} to be found")
    return fitted(examples, True, inverse_penalty, min_sources=MIN_SOURCES)


def learn(stories: Sequence[LabelledStory]) -> Iterator[tuple[str, Model]]:
    sentences = read(stories, list(map(garble_labels, stories)))
    report_slips(sentences)
    yield "slip", fit_slips(sentences)
    yield "mend", fit_and_report("mend", list(mend_examples(sentences)), MEND_C, mending.MIN_CHANCE)
    openings = list(lead_in_examples(read(stories, list(map(lead_in_labels, stories)))))
    yield "lead-in", fit_and_report("lead-in", openings, LEAD_IN_C, lead_ins.MIN_CHANCE)


if __name__ == "__main__":
    write_models("editing.json", learn(list(labelled_stories(checked(sys.argv[1], "editing")))))
