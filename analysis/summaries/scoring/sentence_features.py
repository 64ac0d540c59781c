"""Computes the features of the two models that score sentences. `benchmarks.training.sentence_scores` fits them."""

import re
from collections import Counter
from itertools import chain
from math import log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.dialogue import Dialogue
from analysis.summaries.scoring.dialogue_acts import BACKCHANNELS, QUESTIONS
from analysis.summaries.scoring.quotability import leans_back
from analysis.summaries.scoring.topic_signature import SIGNATURE_THRESHOLD, surprisal, topic_weights

FeatureMatrix = NDArray[np.float64]
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]")
_NUMBER = re.compile(r"\d+")
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b")
_PLAN = re.compile(r"\b(?:should|need|want|decid|agree|must|have to|going to|gonna|will|we'll|important|because)")
_CUES = "we i you think maybe know be should can will is was the a of for"


def news_features(analysed: AnalysedStory) -> FeatureMatrix:
    """Returns a row for each sentence: its place, its length, how central and new its terms are, and its form."""
    counts = Counter(chain.from_iterable(analysed.terms))
    topic = topic_weights(counts.elements())
    signature = {term for term, weight in topic.items() if weight > SIGNATURE_THRESHOLD and counts[term] > 1}
    # A term's weight in the rest of the story, so that no sentence is central by resembling itself.
    elsewhere = {term: log1p(count - 1) * surprisal(term) for term, count in counts.items()}
    length = sqrt(sum(weight * weight for weight in elsewhere.values())) or 1
    seen: set[str] = set()
    lead: set[str] = set()
    rows: list[list[float]] = []
    place = 0
    for text, words, terms, formula in zip(
        analysed.texts, analysed.sentences, analysed.terms, analysed.formulas, strict=True
    ):
        own = set(terms)
        size, new = len(own) or 1, own - seen
        counts_as_place = len(own) >= 3 and not formula
        rows.append(
            [
                place == 0 and counts_as_place,
                1 / (1 + place),
                log1p(place),
                len(rows) / len(analysed.texts),
                log1p(len(words)),
                log1p(len(own)),
                len(words) < 7,
                sum(elsewhere[term] for term in own) / length / sqrt(size),
                len(own & signature) / size,
                log1p(len(own & signature)),
                sum(elsewhere[term] for term in new) / length / sqrt(size),
                len(new) / size,
                len(own & lead) / size,
                log1p(len(_NAME.findall(text))),
                bool(_NUMBER.search(text)),
                analysed.english and leans_back(text),
                analysed.english and bool(_FIRST_PERSON.search(text)),
                text[0] in "\"“'‘",
                text[-1] in "?？",
            ]
        )
        seen |= own
        lead = own if place == 0 else lead
        place += counts_as_place
    return np.array(rows, float)


def talk_features(analysed: AnalysedStory, dialogue: Dialogue) -> FeatureMatrix:
    """Returns the features that only a conversation has: acts, replies, and talk that stays on a subject."""
    sizes = [len(sentence) for sentence in analysed.sentences]
    share: Counter[object] = Counter()
    for speaker, size in zip(analysed.speakers, sizes, strict=True):
        share[speaker] += size
    terms, total, rows = analysed.terms, sum(sizes), []
    for at, act in enumerate(dialogue.acts):
        own = set(terms[at])
        before, after = (set(chain.from_iterable(terms[max(a, 0) : b])) for a, b in ((at - 20, at), (at + 1, at + 21)))
        words = set(analysed.texts[at].lower().split())
        around = slice(max(at - 3, 0), at + 4)
        rows.append(
            [
                *(act == kind for kind in ("inf", "sug", "ass", "off")),
                act in QUESTIONS,
                act in BACKCHANNELS,
                analysed.changes[at],
                share[analysed.speakers[at]] / total,
                log1p(len(own & after - before)),
                log1p(len(own & before)),
                log1p(sum(map(len, terms[around])) - len(terms[at])),
                sum(analysed.changes[around]),
                len(own) / sizes[at],
                bool(_PLAN.search(analysed.texts[at])),
                log1p(len(_FIRST_PERSON.findall(analysed.texts[at]))),
                *(cue in words for cue in _CUES.split()),
            ]
        )
    return np.array(rows, float)
