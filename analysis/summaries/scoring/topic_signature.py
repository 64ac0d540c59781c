"""Finds a story's topic signature: the terms that it uses far more than news in general does."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import log

from analysis.summaries import WEIGHTS

BACKGROUND_FILE = WEIGHTS / "background.json.gz"
UNSEEN_TERM_SHARE = 2e-6  # the share of all terms that is assumed for one not in the table
SIGNATURE_THRESHOLD = 10.83  # the log-likelihood ratio at p = 0.001 (Lin and Hovy, 2000)


@cache
def _background_shares() -> dict[str, float]:
    """Returns each term's share of all terms in news. The file groups terms by it, in steps of half a bit."""
    table = json.loads(gzip.decompress(BACKGROUND_FILE.read_bytes()))
    return {term: 2 ** (-int(step) / 2) for step, terms in table.items() for term in terms.split()}


def surprisal(term: str) -> float:
    return -log(_background_shares().get(term, UNSEEN_TERM_SHARE))


def topic_weights(terms: Iterable[str]) -> dict[str, float]:
    """Returns Dunning's log-likelihood ratio for each term, against a background large enough to count as exact."""
    counts, shares = Counter(terms), _background_shares()
    total = counts.total()
    weights = {}
    for term, count in counts.items():
        expected = total * shares.get(term, UNSEEN_TERM_SHARE)
        weights[term] = 2 * (count * log(count / expected) - count + expected) if count > expected else 0.0
    return weights
