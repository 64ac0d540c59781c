"""How much each sentence of a story is worth, from its words, its place, its speaker and its sound."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from math import log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from analysis.summaries import WEIGHTS
from analysis.summaries.scoring.acts import BACKCHANNELS, QUESTIONS
from analysis.summaries.scoring.dialogue import Dialogue
from analysis.summaries.scoring.reading import Reading
from analysis.summaries.scoring.topics import SIGNATURE, rarity, topic_weights
from analysis.timeline import Delivery, Origin, Span, overlap, starting_in

Table = NDArray[np.float64]
MODELS = WEIGHTS / "scores.json"
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]")
_NUMBER = re.compile(r"\d+")
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b")
_PLAN = re.compile(r"\b(?:should|need|want|decid|agree|must|have to|going to|gonna|will|we'll|important|because)")
_CUES = (
    "we",
    "i",
    "you",
    "think",
    "maybe",
    "know",
    "be",
    "should",
    "can",
    "will",
    "is",
    "was",
    "the",
    "a",
    "of",
    "for",
)
_LEANS_BACK = re.compile(
    r"\W*(?:(?:and|but|so|now|well|then|yet),? )?(?:he|she|they|his|her|their|its|these|those|both|such|however|instead"
    r"|it(?!'?s? (?:is |was |has )?(?:been|time|not clear))|the (?:two|pair|latter)"
    r"|th(?:is|at)(?! (?:morning|evening|afternoon|week|year|month|footage|video)))\b",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"\b(?:coming up(?! with| short)|still (?:to come|ahead)|after the break|when we come back|(?:straight|just) ahead"
    r"|(?:details|that's|up) next|tonight at \d+)\b",
    re.IGNORECASE,
)
_PATTER = re.compile(
    r"\bI'm (?:\w+ )?[A-Z]\w+ [A-Z]|^It(?:'s| is) [A-Z]\w+day, |(?i:\b(?:welcome (?:back|to)|time is (?:now|currently)"
    r"|let's (?:bring in|go to|get to)|join(?:s|ing) (?:us|me)|(?:is|are|re|m) live|has (?:more|the story))\b)"
    r"|^(?:New at|We are back|We're back)\b.{0,25}$"
)
"""A presenter's talk about the programme, in a sentence that may also hold some news."""
# No data set has summaries with sound or roles. These follow Maskey and Hirschberg (2005), and are kept modest.
ROLES = {"anchor": 1.15, "soundbite": 0.6}
PITCH, LOUDNESS, PACE = 0.15, 0.12, -0.08
TITLE = 0.5  # what a sentence gains by holding all the terms of a banner or a given title
SURE = 0.85  # a mean confidence below this holds a recognised sentence back
LEAD_MATTERS = 40  # sentences; a conversation this long is scored half as news, which leads with its point


def leans_back(text: str) -> bool:
    """Whether an English sentence opens with a word that only an earlier sentence explains."""
    return bool(_LEANS_BACK.match(text))


def scores(reading: Reading, dialogue: Dialogue, title_terms: Sequence[str] = ()) -> list[float]:
    """From 0 to 1, at which the best sentence stands."""
    if not reading.texts:
        return []
    table = features(reading)
    worth = np.exp(_predicted(table, "news"))
    if dialogue.acts:
        chances = 1 / (1 + np.exp(-_predicted(np.hstack([table, talk_features(reading, dialogue)]), "talk")))
        talk = len(table) / (len(table) + LEAD_MATTERS)
        worth = worth ** (1 - talk) * chances**talk
    worth *= _adjustments(reading, dialogue, set(title_terms))
    return (worth / (worth.max() or 1)).tolist()


def features(reading: Reading) -> Table:
    """A row a sentence, for the models that `benchmarks.training.sentence_scores` fits."""
    counts = Counter(chain.from_iterable(reading.terms))
    topic = topic_weights(counts.elements())
    signature = {term for term, weight in topic.items() if weight > SIGNATURE and counts[term] > 1}
    # A term's weight in the rest of the story, so that no sentence is central by resembling itself.
    elsewhere = {term: log1p(count - 1) * rarity(term) for term, count in counts.items()}
    length = sqrt(sum(weight * weight for weight in elsewhere.values())) or 1
    seen: set[str] = set()
    lead: set[str] = set()
    rows: list[list[float]] = []
    place = 0
    for text, words, terms, formula in zip(
        reading.texts, reading.sentences, reading.terms, reading.formulas, strict=True
    ):
        own = set(terms)
        size, new = len(own) or 1, own - seen
        counts_as_place = len(own) >= 3 and not formula
        rows.append(
            [
                place == 0 and counts_as_place,
                1 / (1 + place),
                log1p(place),
                len(rows) / len(reading.texts),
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
                reading.english and leans_back(text),
                reading.english and bool(_FIRST_PERSON.search(text)),
                text[0] in "\"“'‘",
                text[-1] in "?？",
            ]
        )
        seen |= own
        lead = own if place == 0 else lead
        place += counts_as_place
    return np.array(rows, float)


def talk_features(reading: Reading, dialogue: Dialogue) -> Table:
    """What only a conversation has: acts, replies, and talk that stays on a sentence's subject."""
    sizes = [len(sentence) for sentence in reading.sentences]
    share: Counter[object] = Counter()
    for speaker, size in zip(reading.speakers, sizes, strict=True):
        share[speaker] += size
    terms, total, rows = reading.terms, sum(sizes), []
    for at, act in enumerate(dialogue.acts):
        own = set(terms[at])
        before, after = (set(chain.from_iterable(terms[max(a, 0) : b])) for a, b in ((at - 20, at), (at + 1, at + 21)))
        words = set(reading.texts[at].lower().split())
        around = slice(max(at - 3, 0), at + 4)
        rows.append(
            [
                *(act == kind for kind in ("inf", "sug", "ass", "off")),
                act in QUESTIONS,
                act in BACKCHANNELS,
                reading.changes[at],
                share[reading.speakers[at]] / total,
                log1p(len(own & after - before)),
                log1p(len(own & before)),
                log1p(sum(map(len, terms[around])) - len(terms[at])),
                sum(reading.changes[around]),
                len(own) / sizes[at],
                bool(_PLAN.search(reading.texts[at])),
                log1p(len(_FIRST_PERSON.findall(reading.texts[at]))),
                *(cue in words for cue in _CUES),
            ]
        )
    return np.array(rows, float)


def emphasis(delivery: Sequence[Delivery], span: Span) -> float:
    """A factor about 1: what matters is said higher, louder and more slowly than that speaker's habit."""
    near = [(one, overlap(one, span)) for one in starting_in(delivery, span.start - 30, span.end)]
    stress = sum(time * (PITCH * one.pitch + LOUDNESS * one.loudness + PACE * one.pace) for one, time in near)
    return float(np.exp(np.clip(stress / (sum(time for _, time in near) or 1), -0.5, 0.5)))


@cache
def _models() -> dict[str, list[float]]:
    return json.loads(MODELS.read_bytes())


def _predicted(table: Table, model: str) -> Table:
    *weights, bias = _models()[model]
    return table @ weights + bias


def _adjustments(reading: Reading, dialogue: Dialogue, title: set[str]) -> list[float]:
    story, factors = reading.story, []
    punctuated = 2 * sum(not text[-1].isalnum() for text in reading.texts) > len(reading.texts)
    trailing = False
    for at, (words, text) in enumerate(zip(reading.sentences, reading.texts, strict=True)):
        factor = 0.0 if reading.formulas[at] or at in dialogue.backchannels else 1.0
        if not dialogue.acts:
            factor *= min(1, (len(reading.terms[at]) + 0.5) / 4.5)
        if title:
            factor *= 1 + TITLE * len(title.intersection(reading.terms[at])) / len(title)
        if punctuated and (text.split()[0].islower() or text[-1].isalnum()):  # its start or end is missing
            factor *= 0.4 if text[0].isupper() else 0.15
        if story.timed:
            span = Span(words[0].start, words[-1].end)
            sure = sum(word.confidence if word.origin == Origin.RECOGNISED else 1 for word in words) / len(words)
            factor *= min(1, sure / SURE) ** 3
            # What follows "coming up" near the end is about other stories.
            trailing = bool(_TRAILER.search(text)) or (trailing and len(reading.texts) - at <= 5)
            factor *= (0.3 if trailing else 1) * (0.2 if _PATTER.search(text) else 1)
            factor *= ROLES.get(reading.speakers[at].role, 1) * (
                emphasis(story.delivery, span) if story.delivery else 1
            )
        factors.append(factor)
    return factors
