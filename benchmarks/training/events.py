"""Learns when two stories report one event, and when a sentence repeats a fact.

python -m benchmarks.training.events DATA_FOLDER
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from analysis.events.same_event import WEIGHTS_FILE, Report, Weights, pair_features
from benchmarks.event_data import SETS, as_brief, reports_of
from benchmarks.facts import cases
from benchmarks.training.sources import checked

COMMON = ("words", "lead without names", "pairs", "numbers", "names differ", "length", "dated", "near", "far")
FEATURES = {"English": (*COMMON, "meaning"), "any language": COMMON}
NO_LANGUAGE = "xx"  # which has no stemmer, stop words or table of frequencies
MIN_LIKENESS = 0.17  # in "words", of a pair that is worth learning from
ECB_WEIGHT = 0.5  # since none of its stories is alone, as most of an archive's are
SAME_DAY_WEIGHT = 0.15
CAUTION = 0.5  # log odds against joining stories in other languages, for which there are no labels
YEARS_APART = 1000  # days


class Pairs(NamedTuple):
    features: np.ndarray
    is_same: np.ndarray
    weights: np.ndarray


def pairs_of(reports: Sequence[Report], events: Sequence[str], names: Sequence[str], weight: float = 1.0) -> Pairs:
    """A pair counts for less in a large event, as it does in B-cubed."""
    features = dict(pair_features(reports))
    _, labels, sizes = np.unique(events, return_inverse=True, return_counts=True)
    one, other = np.nonzero(np.triu(features["words"] >= MIN_LIKENESS, 1))
    table = np.column_stack([features[name][one, other] for name in names])
    return Pairs(table, labels[one] == labels[other], weight * (sizes[labels[one]] * sizes[labels[other]]) ** -0.4)


def views(name: str, reports: Sequence[Report], events: Sequence[str], names: Sequence[str]) -> Iterator[Pairs]:
    """Yields a set's pairs as they are, and as they would be with other dates or none."""
    yield pairs_of(reports, events, names, ECB_WEIGHT if name == "ECB+" else 1.0)
    if name == "ECB+":
        # The dated sets have few look-alikes, whether of one day or of different years.
        yield pairs_of([each._replace(day=0) for each in reports], events, names, SAME_DAY_WEIGHT)
        days = {event: YEARS_APART * number for number, event in enumerate(sorted(set(events)))}
        dated = [each._replace(day=days[own]) for each, own in zip(reports, events, strict=True)]
        apart = pairs_of(dated, events, names, ECB_WEIGHT)
        yield Pairs(*(column[~apart.is_same] for column in apart))
    elif name in ("cable news", "podcasts"):
        yield pairs_of([each._replace(day=None) for each in reports], events, names)


def fitted(parts: Sequence[Pairs], names: Sequence[str], strength: float = 0.3) -> Weights:
    table, is_same, weights = (np.concatenate(columns) for columns in zip(*parts, strict=True))
    mean, scale = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float)
    model = LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-8).fit(
        (table - mean) / scale, is_same, weights
    )
    slopes = model.coef_[0] / scale
    values = [model.intercept_[0] - slopes @ mean, *slopes]
    return {name: round(float(value), 2) for name, value in zip(("bias", *names), values, strict=True)}


def repeat_model(data: Path) -> Weights:
    labelled = [case for case in cases(data, "tune") if case.label != "figure"]
    rows = [case.told.features(case.fact) for case in labelled]
    names = list(rows[0])[1:]
    table, is_repeat = [[row[name] for name in names] for row in rows], [case.label == "repeat" for case in labelled]
    return fitted([Pairs(np.array(table), np.array(is_repeat), np.ones(len(rows)))], names)


def main(data: Path) -> None:
    sets, models = {name: load(data, "tune") for name, load in SETS.items()}, {}
    briefs = {name: list(map(as_brief, sets[name])) for name in ("ECB+", "CNN articles", "cable news")}
    for model, names in FEATURES.items():
        parts: list[Pairs] = []
        for name, stories in [*sets.items(), *briefs.items()]:
            reports = reports_of(stories, "en" if model == "English" else NO_LANGUAGE)
            parts += views(name, reports, [story.event for story in stories], names)
        models[model] = fitted(parts, names)
    models["any language"]["bias"] = round(models["any language"]["bias"] - CAUTION, 2)
    models["repeat"] = repeat_model(data)
    WEIGHTS_FILE.write_text(json.dumps(models, indent=1) + "\n")


if __name__ == "__main__":
    main(checked(sys.argv[1], "events"))
