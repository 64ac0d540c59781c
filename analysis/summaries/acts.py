"""Says what each utterance of a conversation does, with a CRF that `benchmarks.training.dialogue_acts` taught."""

import lzma
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import pycrfsuite

from analysis.summaries.disfluency import is_filler
from analysis.summaries.syntax import WEIGHTS

MODEL = WEIGHTS / "acts.crfsuite.xz"
# The AMI corpus's names for them.
QUESTIONS = frozenset({"el.inf", "el.ass", "el.sug", "el.und"})
BACKCHANNELS = frozenset({"bck", "stl", "fra", "und"})  # with stalls, fragments and "I see"
_TOKEN = re.compile(r"[\w'-]+|[?!.,]")


def dialogue_acts(texts: Sequence[str], changes: Sequence[bool]) -> list[str]:
    """`changes` says whether each utterance has another speaker than the one before."""
    tagger = pycrfsuite.Tagger()  # one for each call, since it keeps state
    with tagger.open_inmemory(_model()):
        return tagger.tag(features(texts, changes))


@cache
def _model() -> bytes:
    return lzma.decompress(MODEL.read_bytes())


def features(texts: Sequence[str], changes: Sequence[bool]) -> list[list[str]]:
    tokens = [_TOKEN.findall(text.lower().replace("’", "'")) or ["-"] for text in texts]
    words = [[token for token in each if token[0].isalnum() and not is_filler(token)] or each for each in tokens]
    ends = [each[-1] if each[-1] in "?!.," else "" for each in tokens]
    sizes = [len(each).bit_length() for each in words]
    wholes = [" ".join(each) if len(each) <= 3 else f"long {end}" for each, end in zip(words, ends, strict=True)]
    found = []
    for at, said in enumerate(words):
        opening = said[1:] if len(said) > 2 and said[0] in ("and", "but", "so", "well", "oh", "okay") else said
        own = [
            f"size {sizes[at]}",
            f"size and end {sizes[at]} {ends[at]}",
            f"whole {wholes[at]}",
            f"whole and end {wholes[at]} {ends[at]}",
            f"first and end {opening[0]} {ends[at]}",
            f"last {said[-1]} {ends[at]}",
            *(f"opens {' '.join(opening[:count])}" for count in (1, 2, 3)),
            *dict.fromkeys(said),
            *dict.fromkeys(f"{one}+{other}" for one, other in pairwise(tokens[at])),
        ]
        if at:
            turn, before = changes[at], words[at - 1]
            own += [
                f"after {turn} {ends[at - 1]} {sizes[at - 1]}",
                f"after and whole {turn} {ends[at - 1]} {wholes[at]}",
                f"after opening {turn} {' '.join(before[:2])}",
                f"after whole {turn} {wholes[at - 1]}",
                f"echo {turn} {sizes[at]} {3 * len(set(said) & set(before)) // len(said)}",
            ]
        if at + 1 < len(words):
            turn = changes[at + 1]
            own += [
                f"before {turn} {words[at + 1][0]}",
                f"before whole {turn} {wholes[at + 1]}",
                f"between {changes[at]} {turn} {sizes[at + 1]} {wholes[at]}",
            ]
        found.append(own)
    return found
