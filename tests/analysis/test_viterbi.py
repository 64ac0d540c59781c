from itertools import product

import numpy as np
import pytest

from analysis.viterbi import viterbi_path


@pytest.mark.parametrize("seed", range(20))
def test_no_other_path_scores_higher(seed):
    chance = np.random.default_rng(seed)
    scores, costs = chance.normal(size=(5, 3)), chance.uniform(0, 2, 5)

    def total(path):
        return scores[range(5), path].sum() - costs[1:] @ (np.diff(path) != 0)

    assert total(viterbi_path(scores, costs)) == pytest.approx(max(map(total, product(range(3), repeat=5))))
