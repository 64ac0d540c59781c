"""Weighs the titles that were proposed for a story: how well they read, and how surely they name its point."""

import re
from collections.abc import Mapping
from math import log1p

from analysis.stories.formulas import is_formula
from analysis.summaries.abstractive.source_words import Source
from analysis.summaries.english.breaks import LEANS_FORWARD
from analysis.summaries.english.claims import is_saying, subject_of
from analysis.summaries.english.syntax import Parse, parse
from analysis.summaries.scoring.analysed_story import AnalysedStory, scoring_terms
from analysis.summaries.scoring.patter import is_trailer
from analysis.summaries.scoring.quotability import leans_back
from analysis.summaries.titles.tidying import LONGEST

# The weights add to a mean log-probability. They were chosen on stories that benchmarks/titles.py does not report on.
TOPIC = 1.0
AGREEMENT = 0.7
NAME = 0.35
VERB = 0.2
PRONOUN = 0.4
GARBLED = 0.3
LATE = 0.2
A_WORD = 0.05  # what a title loses for each word over MOST_WORDS
MOST_WORDS = 8
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]our?|[Mm]y|[Oo]ur|me|[Ll]et's|[Hh]ere)\b")
_ABOUT_THE_NEWS = re.compile(
    r"^(?:watch|video|photos?|live|news|update|breaking news|tonight|an? (?:video|look))\b|\s[|–—-]\s|[(\[®™]|\.com\b",
    re.IGNORECASE,
)
_TWO_SENTENCES = re.compile(r"(?:[?!]|[a-z]{4}\.) ")


def merits(analysed: AnalysedStory, source: Source, proposed: Mapping[str, float]) -> dict[str, float]:
    """Of the titles that are fit to show. Each comes with its writer's confidence in it."""
    fit = [title for title in proposed if _is_presentable(title, analysed) and _is_whole(parse(title.split()))]
    terms = {title: set(scoring_terms(title, "en")) for title in fit}
    opening = next((at for at, own in enumerate(analysed.terms) if len(own) >= 4 and not analysed.formulas[at]), 0)
    found = {}
    for title, own in terms.items():
        parsed = parse(title.split())
        shared = [len(own & terms[other]) / len(own | terms[other]) for other in fit if other != title]
        told_at = next(iter(source.cover(parsed.words)), 0)
        found[title] = (
            proposed[title]
            + TOPIC * analysed.topic_share(title)
            + AGREEMENT * sum(shared) / (len(shared) or 1)
            + NAME * any(word[0].isupper() for word in parsed.words[1:])
            + VERB * _has_a_main_verb(parsed)
            - PRONOUN * ("PRP" in parsed.tags)
            - GARBLED * analysed.garbled_words(title)
            - LATE * log1p(max(told_at - opening, 0))
            - A_WORD * max(len(parsed.words) - MOST_WORDS, 0)
        )
    return found


def _is_presentable(title: str, analysed: AnalysedStory) -> bool:
    terms = [term for term in scoring_terms(title, "en") if term != "new"]
    if title.count(" ") < 2 or len(title) > LONGEST or len(terms) < 2 or len(set(terms)) < len(terms):
        return False
    unpaired = len(re.findall(r"(?:^|\s)'", title)) > len(re.findall(r"'(?:$|[\s,:])", title))
    ragged = unpaired or _TWO_SENTENCES.search(title) or title.endswith(("?", "!", "...", "…"))
    return not (ragged or _ABOUT_THE_NEWS.search(title) or _is_chat(title, analysed))


def _is_chat(title: str, analysed: AnalysedStory) -> bool:
    """Whether a title is somebody talking, or is about the programme and its people."""
    if leans_back(title) or is_formula(title):
        return True
    personal = bool(_PERSONAL.search(title))
    if analysed.is_english_speech:  # in which nothing says who is being quoted
        return personal or analysed.is_patter(title) or is_trailer(title)
    return personal and ": " not in title and not any(map(is_saying, title.split()))


def _has_a_main_verb(parsed: Parse) -> bool:
    """There is none in "The virus that is spreading"."""
    inside = {at for word, relation in enumerate(parsed.relations) if relation == "relcl" for at in parsed.phrase(word)}
    return any(tag[0] in "VM" for at, tag in enumerate(parsed.tags) if at and at not in inside)


def _is_whole(parsed: Parse) -> bool:
    """Not broken off, and not a list of keywords."""
    last = parsed.bare[-1]
    open_ended = (last in LEANS_FORWARD and parsed.tags[-1] != "RP") or last.endswith("'s")
    says_nothing = (
        is_saying(last) and parsed.root == len(parsed.words) - 1 and not parsed.dependants(parsed.root, "ccomp")
    )
    headless = parsed.tags[0] in ("VBZ", "VBD", "CC", "WDT") and subject_of(parsed, parsed.root) is None
    listed = sum(word.endswith(",") for word in parsed.words) >= 2 and not any(tag[0] == "V" for tag in parsed.tags)
    return not (open_ended or says_nothing or headless or listed)
