"""Fits the model that weighs proposed answers: `python -m benchmarks.training.answers DATA_FOLDER`.

It is a softmax over a question's proposals and "no answer", which maximises the probability of all that are right.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.question_data import Archive, in_each_archive, opened, questions
from benchmarks.search_data import arguments
from benchmarks.training.sources import ROOT, checked

PENALTY = 2.0  # on the squared weights of standardised features


class Example(NamedTuple):
    features: list[dict[str, float]]  # of each proposal
    right: list[bool]


def examples(data: Path, work: Path, archive: Archive) -> list[Example]:
    opened(data, work, "tune", archive)
    from search.answers.engine import look_for
    from search.answers.question import question_of
    from search.indexer import snapshot
    from search.query.filters import Selection
    from search.query.parser import parse
    from search.results import Filters

    made = []
    for question in questions("tune", archive):
        selection = Selection(snapshot(), parse(question.text), Filters())
        found = look_for(snapshot(), question_of(selection.question), selection)
        shown = (" ".join(sentence.text for sentence in each.shown) for each in found.proposals)
        made.append(Example(found.features, [question.is_answered_in(text) for text in shown]))
    return [each for each in made if each.features]


def fit(made: Sequence[Example]) -> dict[str, float]:
    names = list(made[0].features[0])
    rows = np.array([[each[name] for name in names] for example in made for each in example.features], float)
    right = np.array([each for example in made for each in example.right])
    owner = np.repeat(np.arange(len(made)), [len(example.right) for example in made])
    none_right = np.bincount(owner, right) == 0
    penalties = PENALTY * rows.var(axis=0)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(np.minimum(rows @ weights, 50))
        every, good = np.bincount(owner, odds) + 1, np.bincount(owner, odds * right) + none_right
        errors = odds / every[owner] - odds * right / good[owner]
        return np.log(every / good).sum() + penalties @ weights**2, errors @ rows + 2 * penalties * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 3) for name, weight in zip(names, fitted, strict=True)}


def main() -> None:
    options = arguments(__doc__).parse_args()
    weights = fit(in_each_archive(examples, checked(options.data, "answers"), options.work))
    (ROOT / "search/answers/weights.json").write_text(json.dumps(weights, indent=2) + "\n")
    print(weights)


if __name__ == "__main__":
    main()
