"""Scores each sentence of a story for salience, from its words, its place, its speaker and its sound."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np

from analysis.summaries import WEIGHTS
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.dialogue import Dialogue
from analysis.summaries.scoring.patter import is_trailer
from analysis.summaries.scoring.quotability import quotability
from analysis.summaries.scoring.sentence_features import FeatureMatrix, news_features, talk_features
from analysis.timeline import Prosody, Span, overlap, starting_in

MODELS_FILE = WEIGHTS / "scores.json"
# No data set has summaries with sound or roles. These follow Maskey and Hirschberg (2005), and are kept modest.
ROLE_WEIGHTS = {"anchor": 1.15, "soundbite": 0.6}  # factors
PITCH_WEIGHT = 0.15  # the log of a factor, for each standard deviation
LOUDNESS_WEIGHT = 0.12  # in the same unit
PACE_WEIGHT = -0.08  # in the same unit
TITLE_BONUS = 0.5  # the share of its score that a sentence gains by holding all the terms of a banner or a given title
FULL_CONFIDENCE = 0.85  # a mean confidence below this holds a recognised sentence back
# Broadcast stories often begin and end with scraps of their neighbours, which share little of their topic.
OFF_TOPIC_WEIGHT = 0.3  # a factor for a sentence with none of it, in a story of ten sentences or more
FULL_TOPIC_SHARE = 0.5  # the share of it that makes up for everything
HALF_NEWS_SENTENCES = 40  # a conversation this long is scored half as news, which leads with its point


def sentence_scores(analysed: AnalysedStory, dialogue: Dialogue, title_terms: Sequence[str] = ()) -> list[float]:
    """Returns each sentence's score from 0 to 1, where the best sentence has 1."""
    if not analysed.texts:
        return []
    table = news_features(analysed)
    worth = np.exp(_predicted(table, "news"))
    if dialogue.acts:
        chances = 1 / (1 + np.exp(-_predicted(np.hstack([table, talk_features(analysed, dialogue)]), "talk")))
        talk = len(table) / (len(table) + HALF_NEWS_SENTENCES)
        worth = worth ** (1 - talk) * chances**talk
    worth *= _wording_factors(analysed, dialogue, set(title_terms))
    if analysed.story.timed:
        worth *= _sound_factors(analysed)
    if analysed.is_english_speech:
        worth *= _broadcast_factors(analysed)
    return (worth / (worth.max() or 1)).tolist()


def emphasis(prosody: Sequence[Prosody], span: Span) -> float:
    """Returns a factor about 1. What matters is said higher, louder and more slowly than is usual for its speaker."""
    near = [(one, overlap(one, span)) for one in starting_in(prosody, span.start - 30, span.end)]
    stress = sum(
        time * (PITCH_WEIGHT * one.pitch + LOUDNESS_WEIGHT * one.loudness + PACE_WEIGHT * one.pace)
        for one, time in near
    )
    return float(np.exp(np.clip(stress / (sum(time for _, time in near) or 1), -0.5, 0.5)))


@cache
def _models() -> dict[str, list[float]]:
    return json.loads(MODELS_FILE.read_bytes())


def _predicted(table: FeatureMatrix, model: str) -> FeatureMatrix:
    *weights, bias = _models()[model]
    return table @ weights + bias


def _wording_factors(analysed: AnalysedStory, dialogue: Dialogue, title: set[str]) -> list[float]:
    factors = []
    for at, text in enumerate(analysed.texts):
        factor = 0.0 if analysed.formulas[at] or at in dialogue.backchannels else 1.0
        if not dialogue.acts:
            factor *= min(1, (len(analysed.terms[at]) + 0.5) / 4.5)
        if title:
            factor *= 1 + TITLE_BONUS * len(title.intersection(analysed.terms[at])) / len(title)
        if analysed.is_punctuated and (text.split()[0].islower() or text[-1].isalnum()):  # its start or end is missing
            factor *= 0.4 if text[0].isupper() else 0.15
        factors.append(factor)
    return factors


def _sound_factors(analysed: AnalysedStory) -> list[float]:
    prosody, factors = analysed.story.prosody, []
    for words, speaker in zip(analysed.sentences, analysed.speakers, strict=True):
        confidence = sum(word.confidence for word in words) / len(words)
        stress = emphasis(prosody, Span(words[0].start, words[-1].end)) if prosody else 1
        factors.append(min(1, confidence / FULL_CONFIDENCE) ** 3 * ROLE_WEIGHTS.get(speaker.role, 1) * stress)
    return factors


def _broadcast_factors(analysed: AnalysedStory) -> list[float]:
    factors, trailing = [], False
    off_topic = max(OFF_TOPIC_WEIGHT, 1 - len(analysed.texts) / 15)
    for at, text in enumerate(analysed.texts):
        # What follows "coming up" near the end is about other stories.
        trailing = is_trailer(text) or (trailing and len(analysed.texts) - at <= 5)
        factor = quotability(text) * (0.3 if trailing else 1) * (0.2 if analysed.names_a_colleague(text) else 1)
        topical = min(1, off_topic + analysed.topic_share(text) / FULL_TOPIC_SHARE)
        factors.append(factor * topical * 0.7 ** analysed.garbled_words(text))
    return factors
