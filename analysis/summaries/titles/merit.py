"""Ranks the titles that were proposed for a story by how well they read and how much of its topic they name."""

import re
from collections.abc import Iterable

from analysis.stories.formulas import is_formula
from analysis.summaries.english.breaks import LEANS_FORWARD
from analysis.summaries.english.claims import is_saying, subject_of
from analysis.summaries.english.syntax import Parse, parse
from analysis.summaries.scoring.patter import is_trailer
from analysis.summaries.scoring.quotability import leans_back
from analysis.summaries.scoring.reading import Reading, terms_of
from analysis.summaries.titles.wording import LONGEST

# Chosen on stories that benchmarks/titles.py does not report on.
VERB, TOPIC, GARBLED = 0.35, 1.0, 0.4
A_WORD, FEWEST_WORDS, MOST_WORDS = 0.07, 6, 8  # what a title loses for each word outside this range
POOR = -1.0
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]our?|[Mm]y|[Oo]ur|me|[Ll]et's|[Hh]ere)\b")
_ABOUT_THE_NEWS = re.compile(
    r"^(?:watch|video|photos?|live|news|update|breaking news|tonight|an? (?:video|look))\b|\s[|–—-]\s|[(\[®™]|\.com\b",
    re.IGNORECASE,
)
_TWO_SENTENCES = re.compile(r"(?:[?!]|[a-z]{4}\.) ")


def ranked(reading: Reading, proposed: Iterable[tuple[str, float]]) -> list[str]:
    """The titles that would do, best first. Each comes with its writer's confidence in it."""
    merits: dict[str, float] = {}
    for title, confidence in sorted(proposed, key=lambda each: -each[1]):
        if title not in merits and _is_presentable(title, reading) and _is_whole(parsed := parse(title.split())):
            merits[title] = (
                confidence
                + VERB * _has_a_main_verb(parsed)
                + TOPIC * reading.topic_share(title)
                - A_WORD * max(len(parsed.words) - MOST_WORDS, FEWEST_WORDS - len(parsed.words), 0)
                - GARBLED * reading.garbled_words(title)
            )
    return sorted((title for title in merits if merits[title] > POOR), key=lambda title: -merits[title])


def _is_presentable(title: str, reading: Reading) -> bool:
    terms = [term for term in terms_of(title, "en") if term != "new"]
    if title.count(" ") < 2 or len(title) > LONGEST or len(terms) < 2 or len(set(terms)) < len(terms):
        return False
    unpaired = len(re.findall(r"(?:^|\s)'", title)) > len(re.findall(r"'(?:$|[\s,:])", title))
    ragged = unpaired or _TWO_SENTENCES.search(title) or title.endswith(("?", "!", "...", "…"))
    return not (ragged or _ABOUT_THE_NEWS.search(title) or _is_chat(title, reading))


def _is_chat(title: str, reading: Reading) -> bool:
    """Whether a title is somebody talking, or is about the programme and its people."""
    if reading.is_english_speech:  # in which nothing says who is being quoted
        personal = _PERSONAL.search(title) or reading.is_patter(title) or is_trailer(title)
    else:
        personal = _PERSONAL.search(title) and ": " not in title and not any(map(is_saying, title.split()))
    return bool(personal) or leans_back(title) or is_formula(title)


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
