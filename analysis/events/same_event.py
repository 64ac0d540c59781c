"""Gives the chance that two stories report one happening, by logistic regression on how alike and how near they are."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.events.profiles import BAGS, Bag, Profile
from analysis.logistic import probability

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by benchmarks/training/events.py
Matrix = NDArray[np.float32]
Weights = dict[str, float]
KEYS = {"names": 4, "lead": 6, "words": 12}  # how many of each bag's weightiest terms a story is filed under
MIN_TERMS = 4  # a story with fewer tells no happening, and stays alone
NEAR_DAYS = 3.0  # over which most of the follow-ups to a story come
# Of a pair's chance, if they have no name in common. The labelled sets have too few look-alikes of one day to teach it.
LOOK_ALIKE_DISCOUNT = 0.7
FADING_DAYS = 240  # at which a pair's chance is halved. Nor do they teach that each year's New Year is another event.
MIN_WEIGHT = 600  # of a profile's words, as in one sentence; few stories that the model learnt from have less


class Report(NamedTuple):
    """A report is a story as this model sees it."""

    profile: Profile
    day: float | None = None  # when it aired, in days from any fixed moment


def keys_of(profile: Profile) -> list[str]:
    """Returns the terms under which a story is filed, and under which its candidates are looked up."""
    if len(profile.terms.get("words", {})) < MIN_TERMS:
        return []
    return list(dict.fromkeys(term for bag, most in KEYS.items() for term in list(profile.terms.get(bag, {}))[:most]))


@cache
def shipped_weights() -> dict[str, Weights]:
    return json.loads(WEIGHTS_FILE.read_bytes())


def chances(reports: Sequence[Report], models: dict[str, Weights] | None = None) -> Matrix:
    """Returns the chance for every pair. Stories in different languages have none."""
    found, features = np.zeros((len(reports),) * 2, np.float32), dict(pair_features(reports))
    languages = np.array([each.profile.language for each in reports])
    has_meaning = np.array([bool(each.profile.meaning) for each in reports])
    for name, applies in (("any language", True), ("English", np.outer(has_meaning, has_meaning))):
        weights = (models or shipped_weights())[name]
        log_odds = sum((weight * features[feature] for feature, weight in weights.items()), np.zeros_like(found))
        found = np.where(applies, probability(log_odds), found)
    found *= (languages[:, None] == languages) * (1 - LOOK_ALIKE_DISCOUNT * features["names differ"])
    found /= 1 + (np.expm1(features["far"]) / FADING_DAYS) ** 4
    np.fill_diagonal(found, 1.0)
    return found


def pair_features(reports: Sequence[Report]) -> Iterator[tuple[str, Matrix]]:
    bags = {name: [each.profile.bags[name] for each in reports] for name in BAGS}
    yield "bias", np.ones((len(reports),) * 2, np.float32)
    for name in ("words", "pairs", "numbers"):
        (rows,) = _dense(bags[name])
        yield name, np.sqrt(rows @ rows.T)
    # Two long stories on one standing subject share many words, while two brief ones on one happening share few.
    weights = np.array([sum(each.profile.terms.get("words", {}).values()) for each in reports], np.float32)
    yield "length", np.log(np.maximum(np.minimum(weights[:, None], weights), MIN_WEIGHT) / MIN_WEIGHT)
    # Stories on one person or place share their names, but not the words for what happened.
    names, words, lead = _dense(bags["names"], bags["words"], bags["lead"])
    deeds = lead * (names == 0)
    yield "lead without names", np.sqrt(deeds @ deeds.T)
    # Look-alikes share most words, but each opens with names that the other never mentions.
    whole = np.array([bag.weights @ bag.weights for bag in bags["names"]])[:, None]
    missing = (whole - names**2 @ (names + words > 0).T) / np.maximum(whole, 1e-6)
    yield "names differ", np.minimum(missing, missing.T) ** 2
    vectors = np.zeros((len(reports), max(len(each.profile.vector) for each in reports)), np.float32)
    for row, each in zip(vectors, reports, strict=True):
        row[: len(each.profile.vector)] = each.profile.vector
    yield "meaning", vectors @ vectors.T
    days = np.array([np.nan if each.day is None else each.day for each in reports])
    apart = np.abs(days[:, None] - days).astype(np.float32)
    yield "dated", np.isfinite(apart).astype(np.float32)
    yield "near", np.nan_to_num(np.exp(-apart / NEAR_DAYS))
    yield "far", np.nan_to_num(np.log1p(apart))


def _dense(*lists: Sequence[Bag]) -> list[Matrix]:
    """Returns a matrix for each list of bags, with a column for each term that two bags have."""
    bags = [bag for each in lists for bag in each]
    _, places, counts = np.unique(np.concatenate([bag.terms for bag in bags]), return_inverse=True, return_counts=True)
    columns = np.where(counts > 1, np.cumsum(counts > 1), 0)
    matrix = np.zeros((len(bags), columns.max(initial=0) + 1), np.float32)
    rows = np.repeat(np.arange(len(bags)), [len(bag.terms) for bag in bags])
    matrix[rows, columns[places]] = np.concatenate([bag.weights for bag in bags])
    return np.split(matrix[:, 1:], len(lists))
