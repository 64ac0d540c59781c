"""Chooses among the candidates for an English story's title, by regressions learnt from graded titles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from math import exp, log
from typing import NamedTuple

from analysis.summaries.abstractive.faithfulness import Trace, evidence, trace
from analysis.summaries.abstractive.reader import fluency
from analysis.summaries.abstractive.source_words import keys_of
from analysis.summaries.english.syntax import bare, parse
from analysis.summaries.linear_models import NamedFeatures, chance
from analysis.summaries.titles.candidates import keys_in
from analysis.summaries.titles.salience import Salience
from analysis.text.tokenisation import STOP_WORDS
from analysis.text.truecasing import in_lexicon

# What a title costs, where a good one is worth 1 and a vague one nothing. Chosen by cross-validation on the grades.
FALSE_COST = 20.0
BOLD_FALSE_COST = 3.0  # for the shortlist, since the model may yet vouch for a title
UNFIT_COST = 0.8  # of one that is chat, garbled or broken off, or that names a presenter
RECALL_WORTH = 0.1  # of two vague titles, the one that says more is better
FINALISTS = 8
SAFE_FINALISTS = 3
_RAGGED = re.compile(r"\.\.|[…|■—–]|\s-|-\s|[a-z]{3}[.?!] |[?!]$")
_SPEAKERS = re.compile(r"\b(?:I|[Ww]e|[Yy]our?|[Mm]y|[Oo]ur|me|us|[Ll]et's)\b")
Proposals = Mapping[str, float]
"""The writer's headlines for a story, each with the mean log-probability of its tokens."""


class Candidate(NamedTuple):
    trace: Trace
    features: NamedFeatures

    @property
    def title(self) -> str:
        return self.trace.claim


def admitted(titles: Iterable[str], salience: Salience) -> list[Candidate]:
    """Returns the titles that are not ruled out, as false, as somebody's talk or as misspelt."""
    spelt = {bare(word) for words in salience.words for word in words}
    clean = (
        title
        for title in dict.fromkeys(titles)
        if keys_in(title) and not _RAGGED.search(title) and not _SPEAKERS.search(title)
        if all(bare(word) in spelt or in_lexicon(word) for word in title.split())
    )
    traces = (trace(salience.source, title) for title in clean)
    return [Candidate(one, _form(one.claim) | _content(one, salience)) for one in traces if not one.is_ruled_out]


def ranked_unread(candidates: Sequence[Candidate], false_cost: float = FALSE_COST) -> list[Candidate]:
    """Ranks candidates in milliseconds, with no language model."""
    return sorted(candidates, key=lambda one: -_worth(one.trace.features, one.features, "unread, ", false_cost))


def finalists(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Returns the most promising candidates, and the safest ones in case those turn out false."""
    bold = ranked_unread(candidates, BOLD_FALSE_COST)[: FINALISTS - SAFE_FINALISTS]
    return bold + [one for one in ranked_unread(candidates) if one not in bold][:SAFE_FINALISTS]


def read(candidates: Sequence[Candidate], proposals: Sequence[Proposals]) -> list[tuple[NamedFeatures, NamedFeatures]]:
    """Has the model read candidates, of any stories. Returns each one's features of truth, and those of quality."""
    truths, fluencies = evidence([one.trace for one in candidates]), fluency([one.title for one in candidates])
    return [
        (truth, one.features | reads | _agreement(one.title, proposed))
        for one, truth, reads, proposed in zip(candidates, truths, fluencies, proposals, strict=True)
    ]


def winners(stories: Sequence[Sequence[Candidate]], proposals: Sequence[Proposals]) -> list[Candidate | None]:
    """Returns the best of each story's finalists, if it has any."""
    repeated = [proposed for own, proposed in zip(stories, proposals, strict=True) for _ in own]
    worths = (_worth(*both) for both in read(list(chain.from_iterable(stories)), repeated))
    return [max(own, key=lambda _: next(worths), default=None) for own in stories]


def _worth(truth: NamedFeatures, quality: NamedFeatures, judge: str = "", false_cost: float = FALSE_COST) -> float:
    """Returns what showing a title is expected to gain. Its quality counts only if it is true."""
    false, good, unfit = (
        chance(f"{judge}false", truth),
        *(chance(judge + one, truth | quality) for one in ("good", "unfit")),
    )
    return (1 - false) * (good - UNFIT_COST * unfit + RECALL_WORTH * quality["recall"]) - false_cost * false


def _form(title: str) -> NamedFeatures:
    """Describes how a title reads, whatever its story."""
    said = parse(title.split())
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
        "colon": any(word.endswith(":") for word in said.words),
        "commas": sum(word.endswith(",") for word in said.words),
        "quotes": any(word[0] in "\"“'" for word in said.words),
        "least sure link": min(sureness),
        "kept by editors": sum(said.keep) / len(tags),
        **{f"tag {tag}": 1 for tag in tags},
        **{f"tags {one[0]}{other[0]}": 0.5 for one, other in pairwise(tags)},
        **{f"has {word}": 1 for word in said.bare if word in STOP_WORDS or word.islower()},
    }


def _content(found: Trace, salience: Salience) -> NamedFeatures:
    """Describes what a title holds of its story, and the sentence that it comes from."""
    said, keys, sentence = parse(found.claim.split()), keys_in(found.claim), found.sentences[0]
    main, names = salience.main_terms, [key for key in sorted(keys) if salience.is_name(key)]
    main_names = [key for key in main if salience.is_name(key)]
    strange = [word for word in said.words if not in_lexicon(word)]
    rare = [word for word in strange if all(len(salience.uses.get(key, ())) < 2 for key in keys_of(word))]
    recall, speakers = salience.recall(keys), salience.analysed.speakers
    subject = {
        key
        for at in said.dependants(said.root, "nsubj", "nsubjpass")
        for own in said.phrase(at)
        for key in keys_of(said.words[own])
    }
    return {
        "recall": min(recall, 1),
        "log recall": log(recall + 0.05),
        "precision": sum(salience.terms.get(key, 0) for key in sorted(keys)) / len(keys),
        "top term": main[0] in keys,
        "top terms": len(keys.intersection(main[:3])),
        "lacks the main name": bool(main_names) and main_names[0] not in keys,
        "no name": not names,
        "opens on a pronoun": said.tags[0].startswith("PRP"),
        "salient subject": max((salience.terms.get(key, 0) for key in subject), default=0),
        "repeats a term": len(keys) < sum(len(keys_of(word)) for word in said.words),
        "presenter": max(map(salience.patter, names), default=0),
        "addressed": any(map(salience.is_addressed, names)),
        "least salient name": min((salience.terms[key] for key in names), default=0.5),
        "short capitals": sum(word.isupper() and word.isalpha() and not in_lexicon(word) for word in said.words),
        "unknown words": sum(word.islower() for word in rare),
        "unknown names": sum(not word.islower() for word in rare),
        "main": salience.main[sentence],
        "best sentence": sentence == salience.best_sentences[0],
        "story's main": max(salience.main),
        "story's length": log(len(salience.words)),
        "first speaker": speakers[sentence] == speakers[0],
        "text": not salience.analysed.story.timed,
        "leans back": salience.analysed.leaning[sentence],
        "personal": salience.analysed.personal[sentence],
        **salience.roles[sentence],
    }


def _agreement(title: str, proposals: Proposals) -> NamedFeatures:
    """Describes how far the writer agrees with a title, which need not be one of its own."""
    keys, weights = keys_in(title), [exp(score) for score in proposals.values()]
    if not proposals:
        return {}
    theirs: Sequence[set[str]] = list(map(keys_in, proposals))
    held = [len(keys & other) / (len(other) or 1) for other in theirs]
    shared = [len(keys & other) / len(keys) for other in theirs]
    return {
        "proposed": title in proposals,
        "writer's confidence": proposals.get(title, -1) + 1,
        "writer's best": max(proposals.values()) + 1,
        "holds theirs": sum(map(float.__mul__, held, weights)) / sum(weights),
        "within theirs": sum(map(float.__mul__, shared, weights)) / sum(weights),
        "likest": max(map(min, held, shared)),
    }
