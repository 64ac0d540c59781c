"""Tells the readings that drones and cameras store as subtitles from words that somebody said."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

SAMPLE_CUES = 50
MIN_READINGS = 5  # numbers in a cue; a date and a time of day make six
MIN_CUES = 2
USUAL_SHARE = 0.9  # of the cues, and of their words
_NUMBER = re.compile(r"\d+(?:\.\d{3,}|\.\d+(?![.\d]))?")
_TAG = re.compile(r"<[^<>]*>")


def are_readings(cues: Iterable[str]) -> bool:
    """Returns whether the cues are one form, filled in again and again with numbers."""
    texts = [_TAG.sub(" ", text) for text in islice(cues, SAMPLE_CUES)]
    words = [re.findall(r"[^\W\d_]+", text) for text in texts]
    filled = sum(
        len(_NUMBER.findall(text)) >= max(MIN_READINGS, len(own) / 3) for text, own in zip(texts, words, strict=True)
    )
    if len(texts) < MIN_CUES or filled < USUAL_SHARE * len(texts):
        return False
    cues_with = Counter(word for own in words for word in set(own))
    usual = sum(count for count in cues_with.values() if count > len(texts) / 2)
    return usual >= USUAL_SHARE * cues_with.total()
