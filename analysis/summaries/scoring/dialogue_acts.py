"""Tags each utterance with its dialogue act, by a CRF that `benchmarks.training.dialogue_acts` trains."""

import lzma
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import pycrfsuite

from analysis.summaries import WEIGHTS
from analysis.summaries.english.disfluency import is_filler

MODEL_FILE = WEIGHTS / "acts.crfsuite.xz"
# These are the AMI corpus's names for the acts.
QUESTIONS = frozenset({"el.inf", "el.ass", "el.sug", "el.und"})
BACKCHANNELS = frozenset({"bck", "stl", "fra", "und"})  # with stalls, fragments and "I see"
_TOKEN = re.compile(r"[\w'-]+|[?!.,]")


def dialogue_acts(texts: Sequence[str], changes: Sequence[bool], model: bytes | None = None) -> list[str]:
    """Returns each utterance's act. `changes` says whether each has another speaker than the one before."""
    tagger = pycrfsuite.Tagger()  # one for each call, since it keeps state
    with tagger.open_inmemory(model or _model()):
        tagger.set(features(texts, changes))
        # Each utterance's likeliest act is right more often than the acts of the likeliest sequence.
        acts = tagger.labels()
        return [max(acts, key=lambda act: tagger.marginal(act, at)) for at in range(len(texts))]


@cache
def _model() -> bytes:
    return lzma.decompress(MODEL_FILE.read_bytes())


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
            f"closes {' '.join(said[-2:])} {ends[at]}",
            f"start {changes[at]} {texts[at][:1].isupper()} {tokens[at][0]}",
            f"place {min(at, 4)} {min(len(words) - at, 64).bit_length()}",
            f"near the end {len(words) - at < 20} {wholes[at]}",
            *dict.fromkeys(said),
            *(f"early {word}" for word in dict.fromkeys(opening[:4])),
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
        # The other speaker's last utterance says what a short one replies to.
        if (other := next((back - 1 for back in range(at, max(at - 4, 0), -1) if changes[back]), None)) is not None:
            reply = said[0] if len(said) <= 3 else "long"
            own += [f"replies {reply} {ends[other]} {changes[at]}"]
            own += [f"replies {reply} to {word}" for word in dict.fromkeys(words[other][:4]) if len(said) <= 3]
        if at + 1 < len(words):
            turn = changes[at + 1]
            own += [
                f"before {turn} {words[at + 1][0]}",
                f"before whole {turn} {wholes[at + 1]}",
                f"between {changes[at]} {turn} {sizes[at + 1]} {wholes[at]}",
            ]
        found.append(own)
    return found
