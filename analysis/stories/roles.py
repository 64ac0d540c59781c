"""Says what each sentence of a broadcast does: whether it opens a story, reports, teases, sells or chats.

Linear probes read each sentence alone. A small neural network weighs their scores with those of the sentences around,
with cohesion, and with the marks and timing of captions.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.logistic import probability
from analysis.networks import feed_forward
from analysis.stories import cohesion, features, probes
from analysis.stories.features import Matrix
from analysis.stories.sentence_table import Floats, SentenceTable
from analysis.text import sentences as splitter
from analysis.timeline import Evidence, Word

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")  # written by benchmarks/training/stories.py
Weights = Mapping[str, NDArray[Any]]
ROLES = ("reports", "teases", "sells", "chats", "introduces")
OUTPUTS = ("opens", *ROLES, "garbled", "leaves", "in story", "in teaser", "in chat")  # "leaves" is for a break
CERTAIN = 20.0  # log odds


class Roles(NamedTuple):
    """Each array has a probability for each sentence. Those from `reports` to `introduces` add up to one."""

    opens: Floats  # a story, or a stretch of teasers, adverts or chat
    reports: Floats
    teases: Floats  # promises something to come
    sells: Floats  # belongs to an advert
    chats: Floats  # greets, thanks, signs off, banters or prompts
    introduces: Floats  # a reporter, a guest or a clip
    garbled: Floats  # has a mangled or missing word, or is a fragment


class Scores(NamedTuple):
    """Each array has a row for each sentence."""

    log_odds: dict[str, Floats]  # by the names in `OUTPUTS`
    topics: Matrix  # zeros where the language cannot be read

    def part(self, rows: slice) -> "Scores":
        return Scores({name: values[rows] for name, values in self.log_odds.items()}, self.topics[rows])


def sentence_roles(evidence: Evidence, sentences: Sequence[Sequence[Word]] | None = None) -> Roles:
    """Returns the roles of the sentences of a whole recording, or of one story alone.

    `sentences` are by default those of `analysis.text.sentences`. In any language but English, all of them report.
    """
    table = SentenceTable(evidence, splitter.sentences(evidence.transcript) if sentences is None else sentences)
    if not len(table):
        return Roles(*np.zeros((len(Roles._fields), 0)))
    chances = {name: probability(values) for name, values in score(table, shipped_weights()).log_odds.items()}
    total = sum(chances[role] for role in ROLES)
    return Roles(opens=chances["opens"], garbled=chances["garbled"], **{role: chances[role] / total for role in ROLES})


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as file:
        return {name: values.astype(np.float32) for name, values in file.items()}


def score(sentences: SentenceTable, weights: Weights) -> Scores:
    shared = features.in_any_language(sentences)
    if sentences.language != "en":
        never = np.full(len(sentences), -CERTAIN)
        (opens,) = _network(shared, weights, "any language")
        log_odds = dict.fromkeys(OUTPUTS, never) | {"opens": opens, "reports": -never, "in story": -never}
        return Scores(log_odds, np.zeros((len(sentences), 1), np.float32))
    probed = probes.probe_scores(sentences, weights["probes"])
    topics = cohesion.topic_vectors(sentences, weights["mean embedding"], probability(probed["chats"]))
    outputs = _network(np.hstack([shared, features.in_english(sentences, probed, topics)]), weights, "English")
    return Scores(dict(zip(OUTPUTS, outputs, strict=True)), topics)


def _network(inputs: Matrix, weights: Weights, name: str) -> Floats:
    """Returns a row of log odds for each output."""
    return feed_forward(inputs, weights[f"{name}, hidden"], weights[f"{name}, output"]).T.astype(float)
