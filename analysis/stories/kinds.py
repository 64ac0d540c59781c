"""Gives each story its kind. Search hides adverts, teasers and chat, so they need clear evidence."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.logistic import probability
from analysis.stories.sentence_table import Floats, SentenceTable
from analysis.timeline import EDITORIAL_KINDS, StoryKind
from analysis.viterbi import viterbi_path

KINDS = (StoryKind.NEWS, StoryKind.TEASER, StoryKind.COMMERCIAL, StoryKind.CHAT)  # the first stands for any story
_OUTPUTS = ("in story", "in teaser", "sells", "in chat")  # the network's names for them
MIN_STORY_SHARE = 0.35  # of a programme's words
DOUBT = 4.0  # log odds
# Chosen with benchmarks/stories.py, by cross-validation.
CHANGE_COST = 1.5  # log odds, to change the kind where a story is as likely to start as not
MIN_CHANGE_COST = 0.5  # log odds
MAX_STORY_PROBABILITY = 0.35  # of a piece that is hidden; in cross-validation that hides under 1% of the news


def kind_probabilities(log_odds: Mapping[str, Floats]) -> Floats:
    """Returns a row for each sentence, with the probability that it lies in a piece of each of `KINDS`."""
    chances = probability(np.column_stack([log_odds[name] for name in _OUTPUTS]))
    return (chances + 1e-4) / (chances + 1e-4).sum(axis=1, keepdims=True)


def with_benefit_of_doubt(sentences: SentenceTable, log_odds: Mapping[str, Floats], timed: bool) -> dict[str, Floats]:
    """Favours stories in a text, and in a recording that seems to be nearly all filler.

    Nobody archives filler for its own sake, so that is more likely a clip, a meeting or a talk.
    """
    share = np.average(kind_probabilities(log_odds)[:, 0], weights=sentences.lengths)
    doubt = (DOUBT if share < MIN_STORY_SHARE else 0.0) if timed else np.inf
    return {
        **log_odds,
        **{name: log_odds[name] - doubt for name in _OUTPUTS[1:]},
        "in story": log_odds["in story"] + doubt,
    }


def smoothed_kinds(sentences: SentenceTable, chances: Floats, opens: Floats) -> NDArray[np.intp]:
    """Returns each sentence's place in `KINDS`, by Viterbi decoding. The kind changes most easily at a likely start."""
    gains = np.log(chances) * np.clip(sentences.lengths / 12, 0.3, 1)[:, None]
    return viterbi_path(gains, np.maximum(CHANGE_COST - opens, MIN_CHANGE_COST))


def kinds_of(sentences: SentenceTable, pieces: Sequence[slice], chances: Floats, subjects: Floats) -> list[StoryKind]:
    """Returns the kind of each piece. `subjects` has the weights that tell weather and sport from other news."""
    kinds = []
    for piece in pieces:
        story, *fillers = np.average(chances[piece], axis=0, weights=sentences.lengths[piece])
        if story <= MAX_STORY_PROBABILITY:
            kinds.append(KINDS[1 + int(np.argmax(fillers))])
        elif sentences.language == "en":
            kinds.append(EDITORIAL_KINDS[np.argmax(meaning_of(sentences, piece) @ subjects[:-1] + subjects[-1])])
        else:
            kinds.append(StoryKind.NEWS)
    return kinds


def meaning_of(sentences: SentenceTable, piece: slice) -> Floats:
    """Returns the direction of the mean of a piece's embeddings."""
    total = sentences.lengths[piece] @ sentences.embeddings[piece]
    return total / np.linalg.norm(total)
