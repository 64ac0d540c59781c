"""Learns the segmenter's weights: `python -m benchmarks.training.stories DATA_FOLDER`.

The data are the captions of captions/newscasts and text/tv-2006, and bulletins made of text/bbc articles.
Probes read single sentences. Trees weigh the probes' scores, taken out of fold, with cohesion and timing.
"""

import argparse
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from analysis.stories import cohesion, probes, text_model
from analysis.stories.sentence_table import Floats, SentenceTable
from benchmarks.programmes import LabelledProgramme, bulletins, newscasts, tapes

BULLETINS = 300
FOLDS = 5
LEAVES_A_TREE = 10
MARK_TOLERANCE_SECONDS = 5.0  # from a mark to the sentence that is taken to bear it
C_BY_PROBE = {"advert": 4.0}  # scikit-learn's C is the inverse of the penalty
DEFAULT_C = 0.5


class Example:
    """An example is a programme with a label for each sentence and probe: 1, 0, or NaN where it is not known."""

    def __init__(self, programme: LabelledProgramme) -> None:
        self.programme = programme
        self.sentences = SentenceTable(programme.evidence.transcript)
        self.written = programme.changes is None
        self.advert = np.full(len(self.sentences), np.nan)
        if programme.adverts is not None:
            middles = (self.sentences.starts + self.sentences.ends) / 2
            self.advert = np.array(
                [any(start <= at < end for start, end in programme.adverts) for at in middles], float
            )
        self.opens = self._marked(programme.starts)

    def _marked(self, times: Sequence[float] | None) -> Floats:
        labels = np.full(len(self.sentences), np.nan if times is None else 0.0)
        for at in times or ():
            nearest = np.abs(self.sentences.starts - at).argmin()
            if abs(self.sentences.starts[nearest] - at) <= MARK_TOLERANCE_SECONDS:
                labels[nearest] = 1
        labels[self.advert == 1] = np.nan  # captioners mark nothing there
        return labels

    def labels(self, probe: str) -> Floats:
        if probe == "advert":
            return self.advert
        if (probe == "lead") != self.written:
            return np.full(len(self.sentences), np.nan)
        turns = np.fmax(self._marked(self.programme.changes), self.opens)
        source, offset = {
            "opens": (self.opens, 0),
            "lead": (self.opens, 0),
            "closes": (self.opens, -1),
            "second": (self.opens, 1),
            "last but one": (self.opens, -2),
            "new speaker": (turns, 0),
            "ends turn": (turns, -1),
        }[probe]
        return np.roll(source, offset)

    @cached_property
    def inputs(self) -> csr_matrix:
        phrases = csr_matrix(probes.hashed_ngrams(self.sentences), (len(self.sentences), probes.HASH_BUCKETS))
        return hstack([phrases, probes.EMBEDDING_WEIGHT * self.sentences.embeddings], "csr")


def fit_probes(examples: Sequence[Example]) -> NDArray[np.float16]:
    inputs, columns = vstack([example.inputs for example in examples], "csr"), []
    for probe in probes.PROBES:
        labels = np.concatenate([example.labels(probe) for example in examples])
        known = ~np.isnan(labels)
        model = LogisticRegression(
            C=C_BY_PROBE.get(probe, DEFAULT_C),
            solver="liblinear",
            dual=True,
            tol=0.1,
            intercept_scaling=3,
            random_state=0,
        )
        model.fit(inputs[known], labels[known])
        columns.append(np.append(model.coef_, model.intercept_))
    return np.array(columns, np.float16).T


def probed_out_of_fold(examples: Sequence[Example]) -> list[dict[str, Floats]]:
    groups = sorted({example.programme.group for example in examples})
    folds = [groups.index(example.programme.group) % FOLDS for example in examples]
    fitted = [
        fit_probes([each for each, own in zip(examples, folds, strict=True) if own != fold]) for fold in range(FOLDS)
    ]
    return [probes.probe_scores(example.sentences, fitted[fold]) for example, fold in zip(examples, folds, strict=True)]


def fit_ensemble(task: str, rows: Sequence[tuple[Floats, Floats]], trees: int) -> dict[str, NDArray[Any]]:
    features, labels = (np.concatenate(column) for column in zip(*rows, strict=True))
    known = features[~np.isnan(labels)], labels[~np.isnan(labels)]
    return {f"{task}, trees": fit_boosted_trees(*known, trees), f"{task}, line": fit_logistic_regression(*known)}


def fit_logistic_regression(features: Floats, labels: Floats) -> NDArray[np.float32]:
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    model = LogisticRegression(C=0.01, max_iter=300).fit((features - mean) / spread, labels)
    slopes = model.coef_[0] / spread
    return np.append(slopes, model.intercept_ - slopes @ mean).astype(np.float32)


def fit_boosted_trees(features: Floats, labels: Floats, trees: int) -> NDArray[Any]:
    model = HistGradientBoostingClassifier(
        learning_rate=0.05, max_iter=trees, max_leaf_nodes=LEAVES_A_TREE, min_samples_leaf=60, l2_regularization=10,
        max_features=0.2, max_bins=48, early_stopping=False, random_state=0,
    ).fit(features, labels)  # fmt: skip
    return export_trees(model)


def export_trees(model: HistGradientBoostingClassifier) -> NDArray[Any]:
    forest = np.zeros((model.n_iter_, 2 * model.max_leaf_nodes - 1), text_model.TREE_NODE)
    for tree, (predictor,) in zip(forest, model._predictors, strict=True):
        for number, node in enumerate(predictor.nodes):
            children = (number, number) if node["is_leaf"] else (node["left"], node["right"])
            tree[number] = (node["feature_idx"], node["num_threshold"], *children, node["value"])
    forest["value"][0] += model._baseline_prediction.item()
    return forest


def train(examples: Sequence[Example]) -> dict[str, NDArray[Any]]:
    mean_embedding = np.concatenate([example.sentences.embeddings for example in examples]).mean(axis=0)
    starts, adverts, anywhere = [], [], []
    for example, probed in zip(examples, probed_out_of_fold(examples), strict=True):
        sentences, opens = example.sentences, np.append(np.nan, example.opens[1:])
        shared = text_model.language_free_features(sentences)
        of_starts = text_model.start_features(sentences, probed, cohesion.topic_vectors(sentences, mean_embedding))
        of_adverts = text_model.advert_features(sentences, probed)
        anywhere.append((shared, opens))
        # Captions are shown twice, once without their timing, so that the same trees serve recognised speech.
        for captions in {False, sentences.approximate}:
            timing = text_model.timing_features(sentences, captions)
            starts.append((np.hstack([shared, of_starts, timing]), opens))
            adverts.append(
                (np.hstack([of_adverts, timing, text_model.run_features(sentences, probed, captions)]), example.advert)
            )
    return {
        "common": mean_embedding,
        "probes": fit_probes(examples),
        **fit_ensemble("starts", starts, 250),
        **fit_ensemble("starts in any language", anywhere, 80),
        **fit_ensemble("adverts", adverts, 120),
    }


def examples_of(data: Path) -> list[Example]:
    sources = (newscasts(data, 2015), newscasts(data, 2016), tapes(data), bulletins(data, "training", BULLETINS))
    return [Example(programme) for source in sources for programme in source]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    np.savez_compressed(text_model.WEIGHTS_FILE, **train(examples_of(parser.parse_args().data)))
