"""Chooses among the candidates for an English story's title, by regressions learnt from graded titles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from math import exp, log, log1p
from typing import NamedTuple

from analysis.summaries.abstractive.faithfulness import Trace, evidence, trace
from analysis.summaries.abstractive.source_words import keys_of
from analysis.summaries.english.syntax import bare, parse
from analysis.summaries.linear_models import NamedFeatures, chance
from analysis.summaries.titles.material import Material, keys_in
from analysis.text.tokenisation import STOP_WORDS
from analysis.text.truecasing import in_lexicon

# What a title costs, where a good one is worth 1 and a vague one nothing. Chosen with benchmarks/titles.py.
FALSE_COST = 30.0
BOLD_FALSE_COST = 3.0  # for the shortlist, since the model may yet vouch for a title
UNFIT_COST = 2.5  # of one that is chat, garbled or broken off, or that names a presenter
RECALL_WORTH = 0.1  # of two vague titles, the one that says more is better
FINALISTS = 8
SAFE_FINALISTS = 3
RARE_FLAG = 3.0  # the size of a sign of garble, which is rare but telling, and which the penalty would otherwise mute
_RAGGED = re.compile(r"\.\.|[…|■—–]|\s-|-\s|[a-z]{3}[.?!] |[?!]$")
_SPEAKERS = re.compile(r"\b(?:I|[Ww]e|[Yy]our?|[Mm]y|[Oo]ur|me|us|[Ll]et's)\b")
_ROLES = ("teases", "chats", "introduces", "garbled")
Proposals = Mapping[str, float]
"""The writer's headlines for a story, each with the mean log-probability of its tokens."""


class Candidate(NamedTuple):
    trace: Trace
    features: NamedFeatures

    @property
    def title(self) -> str:
        return self.trace.claim


def admitted(claims: Iterable[str], material: Material) -> list[Candidate]:
    """Returns the titles that are not ruled out, as false, as somebody's talk or as misspelt."""
    spelt = {bare(word) for words in material.words for word in words}
    clean = (
        claim
        for claim in dict.fromkeys(claims)
        if keys_in(claim) and not _RAGGED.search(claim) and not _SPEAKERS.search(claim)
        if all(bare(word) in spelt or in_lexicon(word) for word in claim.split())
    )
    traces = (trace(material.source, claim) for claim in clean)
    sound = (one for one in traces if not one.is_ruled_out)
    return [Candidate(one, _form(one.claim) | _origin(one, material) | _content(one.claim, material)) for one in sound]


def ranked_unread(candidates: Sequence[Candidate], false_cost: float = FALSE_COST) -> list[Candidate]:
    """Ranks candidates in milliseconds, with no language model."""
    return sorted(candidates, key=lambda one: -worth(one.trace.features, one.features, "unread, ", false_cost))


def finalists(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Returns the most promising candidates, and the safest ones in case those turn out false."""
    bold = ranked_unread(candidates, BOLD_FALSE_COST)[: FINALISTS - SAFE_FINALISTS]
    return bold + [one for one in ranked_unread(candidates) if one not in bold][:SAFE_FINALISTS]


def read(candidates: Sequence[Candidate], proposals: Sequence[Proposals]) -> list[tuple[NamedFeatures, NamedFeatures]]:
    """Has the model read candidates, of any stories. Returns each one's features of truth, and those of quality."""
    return [
        (truth, one.features | _agreement(one, proposed))
        for one, truth, proposed in zip(candidates, evidence([one.trace for one in candidates]), proposals, strict=True)
    ]


def winners(stories: Sequence[Sequence[Candidate]], proposals: Sequence[Proposals]) -> list[Candidate | None]:
    """Returns the best of each story's finalists, if it has any."""
    repeated = [proposed for own, proposed in zip(stories, proposals, strict=True) for _ in own]
    worths = (worth(*both) for both in read(list(chain.from_iterable(stories)), repeated))
    return [max(own, key=lambda _: next(worths), default=None) for own in stories]


def worth(truth: NamedFeatures, quality: NamedFeatures, judge: str = "", false_cost: float = FALSE_COST) -> float:
    """Returns what showing a title is expected to gain. Its quality counts only if it is true."""
    false = chance(f"{judge}false", truth)
    good, unfit = (chance(judge + grade, truth | quality) for grade in ("good", "unfit"))
    return (1 - false) * (good - UNFIT_COST * unfit + RECALL_WORTH * quality["recall"]) - false_cost * false


def _form(claim: str) -> NamedFeatures:
    """Describes how a claim reads, whatever its story."""
    said = parse(claim.split())
    tags = [tag[:3] for tag in said.tags]
    subjects = said.dependants(said.root, "nsubj", "nsubjpass", "expl")
    sureness = [float(said.arcs[at, head]) for at, head in enumerate(said.heads)]
    return {
        f"words {min(len(tags), 17) // 2}": 1,
        "log words": log(len(tags)),
        f"opens {tags[0]}": 1,
        f"ends {tags[-1]}": 1,
        f"root {tags[said.root]}": 1,
        f"subject {tags[subjects[0]] if subjects else ''}": 1,
        "opens on a pronoun": tags[0] == "PRP",
        "pronouns": tags.count("PRP"),
        "verbs": sum(tag.startswith("VB") for tag in tags),
        "colon": any(word.endswith(":") for word in said.words),
        "commas": sum(word.endswith(",") for word in said.words),
        "quotes": any(word[0] in "\"“'" for word in said.words),
        "least sure link": min(sureness),
        "kept by editors": sum(said.keep) / len(tags),
        **{f"tag {tag}": 1 for tag in tags},
        **{f"tags {one[0]}{other[0]}": 0.5 for one, other in pairwise(tags)},
        **{f"has {word}": 1 for word in said.bare if word in STOP_WORDS or word.islower()},
    }


def _origin(found: Trace, material: Material) -> NamedFeatures:
    """Describes the sentence that a claim comes from, and how much of it the claim holds."""
    at, analysed, salience = found.sentences[0], material.analysed, material.salience
    said, whole = parse(found.claim.split()), keys_in(" ".join(material.words[at]))
    subject = (own for top in said.dependants(said.root, "nsubj", "nsubjpass") for own in said.phrase(top))
    subject_keys = keys_in(" ".join(said.words[own] for own in subject))
    slips = sum(word in material.sentences[at].slips for word in said.bare)
    lost = whole - keys_in(found.claim)
    return {
        "salient subject": max((salience.terms.get(key, 0) for key in subject_keys), default=0),
        "has a slip": RARE_FLAG * bool(slips),
        "slips": RARE_FLAG * min(slips, 3) / 2,
        "recall lost": salience.recall(lost),
        "most salient loss": max((salience.terms.get(key, 0) for key in lost), default=0),
        "main": material.worth[at] ** 2 / (sum(each * each for each in material.worth) or 1),
        "best sentence": at == material.best[0],
        "late": log1p(at),
        "story's length": log(len(material.words)),
        "first speaker": analysed.speakers[at] == analysed.speakers[0],
        "text": not analysed.story.timed,
        "leans back": analysed.leaning[at],
        "personal": analysed.personal[at],
        **{role: getattr(analysed.roles, role)[at] for role in _ROLES},
    }


def _content(title: str, material: Material) -> NamedFeatures:
    """Describes what a title holds of its story."""
    salience, words, keys = material.salience, title.split(), keys_in(title)
    main, names = salience.main_terms, [key for key in sorted(keys) if salience.is_name(key)]
    main_names = [key for key in main if salience.is_name(key)]
    strange = [word for word in words if not in_lexicon(word)]
    rare = [word for word in strange if all(len(salience.uses.get(key, ())) < 2 for key in keys_of(word))]
    recall = salience.recall(keys)
    return {
        "recall": min(recall, 1),
        "log recall": log(recall + 0.05),
        "terms": log(len(keys)),
        "precision": sum(salience.terms.get(key, 0) for key in sorted(keys)) / len(keys),
        "top term": not keys.isdisjoint(main[:1]),
        "top terms": len(keys.intersection(main[:3])),
        "lacks the main name": bool(main_names) and main_names[0] not in keys,
        "no name": not names,
        "repeats a term": len(keys) < sum(len(keys_of(word)) for word in words),
        "presenter": max(map(salience.patter, names), default=0),
        "addressed": any(map(salience.is_addressed, names)),
        "least salient name": min((salience.terms[key] for key in names), default=0.5),
        "short capitals": RARE_FLAG * sum(word.isupper() and word.isalpha() and not in_lexicon(word) for word in words),
        "unknown words": RARE_FLAG * sum(word.islower() for word in rare),
        "unknown names": sum(not word.islower() for word in rare),
    }


def _agreement(candidate: Candidate, proposals: Proposals) -> NamedFeatures:
    """Describes how far the writer agrees with a title, which need not be one of its own."""
    keys, weights = keys_in(candidate.title), [exp(score) for score in proposals.values()]
    if not proposals:
        return {}
    theirs: Sequence[set[str]] = list(map(keys_in, proposals))
    held = [len(keys & other) / (len(other) or 1) for other in theirs]
    shared = [len(keys & other) / len(keys) for other in theirs]
    return {
        "proposed": candidate.title in proposals,
        "writer's confidence": proposals.get(candidate.title, -1) + 1,
        "writer's best": max(proposals.values()) + 1,
        "holds theirs": sum(map(float.__mul__, held, weights)) / sum(weights),
        "within theirs": sum(map(float.__mul__, shared, weights)) / sum(weights),
        "likest": max(map(min, held, shared)),
    }
