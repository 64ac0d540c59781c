"""Gives each story its kind. Search hides adverts, teasers and chat, so they need clear evidence."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.stories.features import probability
from analysis.stories.sentence_table import Floats, SentenceTable
from analysis.timeline import StoryKind
from analysis.viterbi import viterbi_path

KINDS = (StoryKind.NEWS, StoryKind.TEASER, StoryKind.COMMERCIAL, StoryKind.CHAT)  # the first stands for any story
# Chosen with benchmarks/stories.py, by cross-validation.
CHANGE_COST = 1.5  # log odds, to change the kind where a story is as likely to start as not
MIN_CHANGE_COST = 0.5  # log odds
MAX_STORY_PROBABILITY = 0.5  # of a piece that is hidden
MIN_SUBJECT_PROBABILITY = 0.35  # of weather or sport, averaged over a story's sentences


def kind_probabilities(log_odds: Mapping[str, Floats]) -> Floats:
    """Returns a row for each sentence, with the probability that it lies in a piece of each of `KINDS`."""
    chances = probability(np.column_stack([log_odds[name] for name in ("in story", "in teaser", "sells", "in chat")]))
    return (chances + 1e-4) / (chances + 1e-4).sum(axis=1, keepdims=True)


def smoothed_kinds(sentences: SentenceTable, chances: Floats, opens: Floats) -> NDArray[np.intp]:
    """Returns each sentence's place in `KINDS`, by Viterbi decoding. The kind changes most easily at a likely start."""
    gains = np.log(chances) * np.clip(sentences.lengths / 12, 0.3, 1)[:, None]
    return viterbi_path(gains, np.maximum(CHANGE_COST - opens, MIN_CHANGE_COST))


def kinds_of(
    sentences: SentenceTable, pieces: Sequence[slice], chances: Floats, probed: Mapping[str, Floats]
) -> list[StoryKind]:
    """Returns the kind of each story. `pieces` are the sentences of each."""
    subjects = probability(np.column_stack([probed[StoryKind.WEATHER], probed[StoryKind.SPORT]]))
    kinds = []
    for piece in pieces:
        story, *fillers = np.average(chances[piece], axis=0, weights=sentences.lengths[piece])
        weather, sport = np.average(subjects[piece], axis=0, weights=sentences.lengths[piece])
        if story <= MAX_STORY_PROBABILITY:
            kinds.append(KINDS[1 + int(np.argmax(fillers))])
        elif max(weather, sport) >= MIN_SUBJECT_PROBABILITY:
            kinds.append(StoryKind.WEATHER if weather > sport else StoryKind.SPORT)
        else:
            kinds.append(StoryKind.NEWS)
    return kinds
