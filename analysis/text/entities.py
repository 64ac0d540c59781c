"""Finds the people, places and organisations that a story names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Literal

from analysis.pretrained.bert import Bert
from analysis.pretrained.catalogue import ENTITY_TAGGER
from analysis.text.sentences import sentences
from analysis.timeline import Entity, Evidence, join_words

KINDS: dict[str, Literal["person", "place", "organisation"]] = {"PER": "person", "LOC": "place", "ORG": "organisation"}


@cache
def _tagger() -> Bert:
    return Bert(ENTITY_TAGGER)


def entities(story: Evidence) -> list[Entity]:
    texts = [join_words(sentence) for sentence in sentences(story.transcript)]
    return list(dict.fromkeys(entity for text in texts for entity in _tagged(text)))


def _tagged(text: str) -> Iterator[Entity]:
    encoding = _tagger().tokenizer.encode(text)
    spans = []
    previous = None
    for word, (start, end), logits in zip(encoding.word_ids, encoding.offsets, _tagger().run_encoded([encoding])[0]):
        label = _tagger().labels[logits.argmax()]
        if word is None:
            continue
        if spans and spans[-1][3] and (word == previous or label == f"I-{spans[-1][2]}"):
            spans[-1][1] = end
        elif word != previous:
            spans.append([start, end, label[2:], label[2:] in KINDS])
        previous = word
    return (Entity(text[start:end], KINDS[kind]) for start, end, kind, named in spans if named)
