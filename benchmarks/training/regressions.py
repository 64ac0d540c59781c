"""Fits the regressions whose features have names, and stores models where `analysis.summaries` finds them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.summaries import WEIGHTS
from analysis.summaries.linear_models import NamedFeatures, shipped_models

MIN_SOURCES = 8  # a feature must occur in so many programmes or articles, so that no story's own words are learnt
MIN_WEIGHT = 0.02  # a smaller one is not stored
FOLDS = 5
Model = dict[str, Any]


class NamedExample(NamedTuple):
    source: str  # a programme or an article
    features: NamedFeatures
    label: object


def fitted(
    examples: Sequence[NamedExample],
    wanted: object,
    inverse_penalty: float,
    scaled: bool = False,
    min_sources: int = MIN_SOURCES,
) -> Model:
    """With `scaled`, measurements are put in standard deviations, which penalises them less than rare flags."""
    sources = defaultdict(set)
    for source, features, _ in examples:
        for name in (name for name, value in features.items() if value):
            sources[name].add(source)
    table = DictVectorizer(sparse=not scaled)
    rows = table.fit_transform(
        {name: float(value) for name, value in one.features.items() if len(sources[name]) >= min_sources}
        for one in examples
    )
    scales = np.where((rows % 0.5 != 0).mean(axis=0) > 0.1, rows.std(axis=0), 1) if scaled else 1
    model = LogisticRegression(C=inverse_penalty, max_iter=1000)
    model.fit(rows / scales, [one.label == wanted for one in examples])
    weights = zip(table.feature_names_, (model.coef_[0] / scales).round(2).tolist(), strict=True)
    return {
        "bias": round(float(model.intercept_[0]), 2),
        "wording": {name: weight for name, weight in weights if abs(weight) >= MIN_WEIGHT},
    }


def folds(sources: Iterable[str]) -> Iterator[set[str]]:
    """Yields the sources that each round of a cross-validation leaves out."""
    ordered = sorted(set(sources))
    return (set(ordered[first::FOLDS]) for first in range(FOLDS))


def write_models(file: str, fitted_models: Iterable[tuple[str, Model]]) -> None:
    """Puts each model to use as soon as it is fitted, since later ones take earlier ones' scores as features."""
    models = {}
    for name, model in fitted_models:
        models[name] = shipped_models()[name] = model
    (WEIGHTS / file).write_text(json.dumps(models, sort_keys=True) + "\n")
