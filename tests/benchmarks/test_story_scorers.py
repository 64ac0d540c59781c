import numpy as np
import pytest
from analysis.stories.text_model import boosted_trees_log_odds
from sklearn.ensemble import HistGradientBoostingClassifier

from analysis.timeline import Turn
from benchmarks.speakers import errors
from benchmarks.stories import matches
from benchmarks.training.stories import export_trees


def test_a_true_start_is_matched_once_and_only_within_five_seconds():
    assert matches([10, 50, 100], [8, 12, 56, 104]) == 2


def test_diarisation_error_ignores_numbering_and_counts_each_kind_of_mistake():
    truth = [Turn(1, 0, 10), Turn(2, 10, 20)]
    assert errors(truth, [Turn(7, 0, 10), Turn(3, 10, 20)])[1:].sum() == 0
    found = [Turn(7, 0, 4), Turn(7, 6, 13), Turn(3, 13, 22)]
    assert errors(truth, found) == pytest.approx([19, 2, 1.75, 2.75])


def test_exported_trees_give_what_scikit_learn_gives():
    features = np.random.default_rng(0).normal(size=(400, 4)).astype(np.float32)
    model = HistGradientBoostingClassifier(max_iter=10, max_leaf_nodes=6).fit(features, features[:, 0] > features[:, 1])
    assert boosted_trees_log_odds(export_trees(model), features) == pytest.approx(
        model.decision_function(features), abs=1e-4
    )
