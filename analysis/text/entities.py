"""Finds the people, places and organisations that a story names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import JaroWinkler
from scipy.special import softmax

from analysis.pretrained.bert import Bert
from analysis.pretrained.catalogue import ENTITY_TAGGER
from analysis.stories.formulas import is_formula
from analysis.text.casing import is_name, readable_case
from analysis.text.sentences import sentences
from analysis.text.terms import fold
from analysis.timeline import Entity, Evidence, Transcript

Kind = Literal["person", "place", "organisation"]
KINDS: dict[str, Kind] = {"PER": "person", "LOC": "place", "ORG": "organisation"}
SURE = 0.7  # the tagger's mean probability over a name's words
CONTEXT = 4  # words on each side of a name
MOST_TAGGED = 400  # stretches a story; a book is listed under its most frequent names
SAME_SPELLING = 0.94
_RUN_OF_CAPITALS = re.compile(
    r"(?<!\S)\S*[^\Wa-z\d_]\S*(?:(?<![,;:]) (?:(?:of|the|and|for|de|al|&) )*\S*[^\Wa-z\d_]\S*)*"
)
_EDGES = re.compile(
    r"^(?:(?:the|mayor|president|senator|governor|mr|mrs|ms|dr)\.? )?\W*|(?:['’]s)?[^\w.]*$|(?<=\w\w)\.$", re.IGNORECASE
)
_SHORT_FORMS = {
    "us": "United States",
    "usa": "United States",
    "america": "United States",
    "uk": "United Kingdom",
    "un": "United Nations",
    "eu": "European Union",
    "la": "Los Angeles",
    "nyc": "New York City",
}


class _Stretch(NamedTuple):
    runs: list[str]
    text: str


@cache
def _tagger() -> Bert:
    return Bert(ENTITY_TAGGER)


def entities(story: Evidence) -> list[Entity]:
    """Each once, under its fullest name, the most mentioned first. The tagger knows English only."""
    if story.transcript.language not in ("en", ""):
        return []
    texts = [" ".join(word.text for word in sentence) for sentence in sentences(_cased(story.transcript))]
    stretches, uses = _first_uses([text for text in texts if not is_formula(text)])
    stretches = sorted(stretches, key=lambda stretch: -max(uses[run] for run in stretch.runs))[:MOST_TAGGED]
    counts: Counter[Entity] = Counter()
    for (runs, text), found in zip(stretches, tagged([stretch.text for stretch in stretches]), strict=True):
        counts.update(
            {
                entity: sum(uses[run] for run in runs if entity.name in run) or 1
                for entity in found
                if _is_about(entity, runs, text)
            }
        )
    return merged(counts)


def _is_about(entity: Entity, runs: Sequence[str], text: str) -> bool:
    """Not when a lone word is the person spoken to, or a common word torn from a longer name."""
    if " " in entity.name or entity.name.isupper():
        return True
    word = re.escape(entity.name)
    if entity.kind == "person":
        return not re.search(
            rf"^{word}(?:, (?!who|an? |\d)|[.?]$)|^(?:Well|Yes|So|Now|And|But),? {word},|, {word}\?", text
        )
    return is_name(entity.name) or not any(re.search(rf"{word} [A-Z]", run) for run in runs)


def tagged(texts: Sequence[str]) -> list[list[Entity]]:
    """The names in each text, as they stand there."""
    if not texts:
        return []  # without loading the model
    encodings = [_tagger().tokenizer.encode(text) for text in texts]
    found = []
    for text, encoding, logits in zip(texts, encodings, _tagger().run_encoded(encodings), strict=True):
        rows = zip(encoding.word_ids, encoding.offsets, softmax(logits, axis=1), strict=True)
        words = [list(pieces) for word, pieces in groupby(rows, lambda row: row[0]) if word is not None]
        found.append(list(_names(text, [(word[0][1][0], word[-1][1][1], word[0][2]) for word in words])))
    return found


def _names(text: str, words: Sequence[tuple[int, int, np.ndarray]]) -> Iterator[Entity]:
    spans: list[tuple[str, list[tuple[int, int, float]]]] = []
    for start, end, chances in words:
        place, _, kind = _tagger().labels[chances.argmax()].partition("-")
        if text[start:end] == "-" and spans and spans[-1][1][-1][1] == start:
            continue
        attached = bool(spans) and text[start - 1] in "-'’."
        if not spans or kind != spans[-1][0] or (place == "B" and not attached):
            spans.append((kind, []))
        spans[-1][1].append((start, end, chances.max()))
    for kind, parts in spans:
        name = _EDGES.sub("", text[parts[0][0] : parts[-1][1]])
        if kind in KINDS and len(name) > 1 and not name.islower() and np.mean([part[2] for part in parts]) >= SURE:
            yield Entity(_capitalised(name) + "." * bool(re.search(r"\.\w$", name)), KINDS[kind])


def _capitalised(name: str) -> str:
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _cased(transcript: Transcript) -> Transcript:
    """The tagger leans on capitals, which Vosk does not write and some texts use throughout."""
    if not any(word.text.lower() != word.text for word in transcript.words):
        transcript = Transcript([word._replace(text=word.text.upper()) for word in transcript.words], "en")
    return readable_case(transcript)


def _first_uses(texts: Sequence[str]) -> tuple[list[_Stretch], Counter[str]]:
    """The tagger is slow, so it sees each run of capitals once, with a few words around it. Also counts each run."""
    uses: Counter[str] = Counter()
    stretches: list[_Stretch] = []
    for text in texts:
        words, reached, first = text.split(" "), -1, 0
        for found in _RUN_OF_CAPITALS.finditer(text):
            run = _EDGES.sub("", found[0])
            if re.fullmatch(r"I(?:['’]\w+)?", run) or (not found.start() and " " not in run and not is_name(run)):
                continue
            uses[run] += 1
            if uses[run] == 1:
                start = text.count(" ", 0, found.start()) - CONTEXT
                if start > reached or reached < 0:
                    first = max(start, 0)
                    stretches.append(_Stretch([], ""))
                reached = text.count(" ", 0, found.end()) + 1 + CONTEXT
                stretches[-1] = _Stretch([*stretches[-1].runs, run], " ".join(words[first:reached]))
    return stretches, uses


def merged(counts: Counter[Entity]) -> list[Entity]:
    """Joins the variants of a name: a surname, initials, another spelling."""
    groups: dict[str, Counter[Kind]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for (name, kind), count in sorted(counts.items(), key=lambda item: (-item[0].name.count(" "), -item[1])):
        name = _SHORT_FORMS.get(_key(name), name)
        fuller = [
            other for other, kinds in groups.items() if _is_variant(name, other, kinds.most_common(1)[0][0], kind)
        ]
        # A surname that two people share belongs to neither.
        if len(fuller) < 2:
            groups[fuller[0] if fuller else name][kind] += count if fuller in ([], [name]) else 0
            totals[fuller[0] if fuller else name] += count
    return [Entity(name, groups[name].most_common(1)[0][0]) for name, _ in totals.most_common()]


def _key(name: str) -> str:
    return fold(name).replace(".", "").replace("-", " ")


def _is_variant(name: str, full: str, kind_of_full: Kind, kind: Kind) -> bool:
    short, long = _key(name).split(), _key(full).split()
    if "".join(short) == "".join(long):
        return True
    if name.isupper() and len(long) > 1 and kind_of_full != "person":
        return short == ["".join(word[0] for word in full.split() if word[0].isupper()).lower()]
    if kind_of_full == "person":
        if len(short) == 1 and (short[0] in (long[-1], long[-1] + "s") or (kind == "person" and short[0] in long)):
            return True
        same_ends = JaroWinkler.similarity(short[0] + short[-1], long[0] + long[-1]) >= SAME_SPELLING
        return kind == "person" and (short == long[-len(short) :] or (same_ends and short[0][:3] == long[0][:3]))
    return (
        kind == kind_of_full == "organisation" and len(short) > 1 and short in (long[: len(short)], long[-len(short) :])
    )
