"""Finds the prompt, signpost or hand-over with which a spoken sentence may begin: "Turning to other news, …"."""

from collections.abc import Iterator, Mapping, Sequence
from math import log, log1p

from analysis.summaries.editing.slips import MAX_SURPRISAL, NATS
from analysis.summaries.english.claims import CONDITIONS, is_doubt, is_negation, is_saying
from analysis.summaries.english.syntax import bare, parse
from analysis.summaries.linear_models import Floats, NamedFeatures, chance
from analysis.text.tokenisation import STOP_WORDS

MAX_WORDS = 14  # of a lead-in
_TOWARD = ("to", "two", "in", "from")  # a recogniser often hears "To Peru" as "Two Peru"
_MODIFIERS = ("compound", "amod", "nummod", "det", "poss", "nmod")
MIN_LEFT = 5  # words
MIN_CHANCE = 0.4  # chosen by the cross-validation of benchmarks/training/editing.py


def lead_in(words: Sequence[str], surprisal: Floats, uses: Mapping[str, int]) -> int:
    """Returns how many words only lead in to the sentence."""
    chances = {size: chance("lead-in", features) for size, features in lead_in_features(words, surprisal, uses)}
    return max((size for size in chances if chances[size] >= MIN_CHANCE), key=chances.__getitem__, default=0)


def place_in(words: Sequence[str]) -> range:
    """Returns where a lead-in such as "Let's go to Peru now, where" names the place, which the rest needs."""
    if not words or bare(words[-1]) != "where":
        return range(0)
    names = [at for at in range(1, len(words)) if words[at][0].isupper()]
    start = max((at for at in range(min(names, default=0)) if bare(words[at]) in _TOWARD), default=-1)
    return range(start + 1, names[-1] + 1) if names and start >= 0 else range(0)


def lead_in_features(
    words: Sequence[str], surprisal: Floats, uses: Mapping[str, int]
) -> Iterator[tuple[int, NamedFeatures]]:
    """Describes each run of opening words that could go. One that denies, doubts, credits or quotes cannot."""
    said = parse(words)
    subjects = {said.phrase(at)[0] for at, link in enumerate(said.relations) if link in ("nsubj", "nsubjpass", "expl")}
    for size in range(1, min(MAX_WORDS, len(words) - MIN_LEFT) + 1):
        last, plain = said.bare[size - 1], said.bare[:size]
        if is_negation(last) or is_doubt(last) or is_saying(last) or last in CONDITIONS or '"' in words[size - 1]:
            return
        names = (
            word
            for word, told in zip(plain[1:], words[1:], strict=False)
            if told.istitle() and word not in said.bare[size:]
        )
        if any(uses.get(name, 0) > 1 and name not in STOP_WORDS for name in names) and not place_in(words[:size]):
            continue  # the rest may need a name that the story keeps to
        content = [word for word in plain if word not in STOP_WORDS]
        stop = not words[size - 1][-1].isalnum()
        is_name = 1 < size < 4 and all(word[0].isupper() for word in words[:size]) and words[0][-1].isalpha()
        is_stranger = is_name and all(uses.get(word, 0) < 2 for word in content)
        if said.relations[size - 1] in _MODIFIERS and not is_stranger and words[size - 1][-1] != ",":
            continue
        features = {
            "size": log(size),
            "stop": stop,
            "earlier stops": sum(not word[-1].isalnum() for word in words[: size - 1]),
            "before a subject": size in subjects,
            "stop before a subject": stop and size in subjects,
            "has a subject": min(subjects, default=size) < size,
            "separable": said.separable(range(size)),
            "kept by editors": max(said.keep[:size]),
            "next kept by editors": max(said.keep[size : size + 3]),
            "next surprisal": min(surprisal[size], MAX_SURPRISAL) / NATS,
            "said again": log1p(sum(uses.get(word, 0) > 1 for word in content)),
            "content": log1p(len(content)),
            "a stranger's name": 2 * is_stranger,
            "a stranger's name, stop": 2 * (is_stranger and stop),
            f"next {said.tags[size][:3]}": 1,
            f"next is {said.bare[size]}": 1,
            f"ends {said.tags[size - 1][:2]}": 1,
            f"is {last}" if size == 1 else f"last {last}": 2,
            **{f"has {word}": 1 for word in plain[:-1]},
        }
        yield size, features
