"""A title cut from the story's own lead, in milliseconds."""

import re
from collections.abc import Sequence
from itertools import accumulate

from analysis.summaries.english.breaks import LEANS_FORWARD, break_strength
from analysis.summaries.english.claims import is_saying
from analysis.summaries.english.compression import ELLIPSIS, OutputWord, compress, fluent, joined
from analysis.summaries.english.syntax import bare, parse
from analysis.summaries.scoring.analysed_story import AnalysedStory
from analysis.summaries.scoring.patter import without_segue
from analysis.summaries.scoring.quotability import leans_back
from analysis.summaries.titles.tidying import LONGEST, tidy
from analysis.text.sentences import words_of
from analysis.timeline import UNSPACED, Word, join_words

AIM = 75  # characters
SHORT = 80  # a lead this short is a title as it stands
FEWEST_WORDS = 4
OPENING = 8  # sentences among which the lead is looked for
TRIES = 3
_CHAT = re.compile(r"^(?:let's|look|here's|check)\b|\b(?:we|you|i)\b", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|[Ww]e)\b")
_SUPPOSES = re.compile(r"(?:if|when|whether|as)\b", re.IGNORECASE)
_KNOWN_ALREADY = re.compile(r"The [a-z]+ (?:is|was|has|will|said)\b|(?:Mr|Mrs|Ms)\.? ")
_DANGLING = ("a", "an", "the", "and", "or", "but", "of")  # at the end of a recording that stops short
_WIDE = re.compile(f"[{UNSPACED}]")


def lead_title(analysed: AnalysedStory, worth: Sequence[float]) -> str:
    """The best of the opening sentences that can be made short enough. Failing that, the start of the best."""
    opening = [at for at, score in enumerate(worth) if score > 0][:OPENING] or list(range(len(worth)))[:1]
    haste = 1 if analysed.is_english_speech else 0.5  # a presenter says first what the story is
    fitness = {at: _fitness(analysed, at) * worth[at] / (1 + order * haste) for order, at in enumerate(opening)}
    leads = sorted(fitness, key=lambda at: -fitness[at])[:TRIES]
    if not leads:
        return ""
    if not analysed.english:
        return _broken_off(analysed.sentences[leads[0]], analysed.story.timed)
    if analysed.is_english_speech:
        return _as_said(without_segue(analysed.texts[leads[0]]))
    titles = []
    for at in leads:
        if fitness[at] >= 0.5 * fitness[leads[0]]:
            titles.append(_compressed(analysed.texts[at]))
            if len(titles[-1]) <= LONGEST and (len(analysed.texts[at]) > SHORT or _has_verb(titles[-1])):
                return titles[-1]
    return titles[0] if len(titles[0]) <= LONGEST else _broken_off(words_of(titles[0]), timed=False)


def _fitness(analysed: AnalysedStory, at: int) -> float:
    text = analysed.texts[at]
    fitness = min(1, (len(analysed.terms[at]) + 0.1) / 4) * (0.6 if text[-1] == "?" else 1)
    if analysed.english:
        text = without_segue(text)
        if not analysed.is_english_speech:  # whose scores have counted these already
            fitness *= (0.4 if leans_back(text) else 1) * (0.4 if _CHAT.search(text) else 1)
        fitness *= 0.3 if _SUPPOSES.match(text) or analysed.is_patter(text) else 1
        fitness *= 0.6 if at and _KNOWN_ALREADY.match(text) else 1
    return fitness


def _compressed(text: str) -> str:
    """The less that is cut from a sentence, the less can go wrong."""
    words = without_segue(text).split()
    if len(whole := tidy(joined(fluent(words)))) <= SHORT:
        return whole + ELLIPSIS if text[-1].isalpha() and bare(words[-1]) in _DANGLING else whole or tidy(text)
    short = compress(words, AIM, "characters", "headline")
    # "A man was killed" tells nobody which story this is.
    if len(short) <= FEWEST_WORDS + 1 or _is_broken(short, words):
        short = compress(words, SHORT, "characters", "quotation")
    return tidy(" ".join(words) if not short or _is_broken(short, words) else joined(short))


def _as_said(text: str) -> str:
    """Speech and live captions mislead the parser, so nothing is cut from the middle. "I" and "we" are quoted."""
    whole = tidy(joined(fluent(text.split()))) or tidy(text)
    if _PERSONAL.search(whole[:SHORT]):
        quotation = re.sub('["“”]', "'", _broken_off(words_of(text), timed=False))
        return f"“{quotation}”"
    short = _compressed(text)
    return (
        short
        if len(short) <= LONGEST and short.rstrip(ELLIPSIS)[1:] in whole
        else _broken_off(words_of(whole), timed=False)
    )


def _has_verb(title: str) -> bool:
    return bool(title) and any(tag[0] in "VM" for tag in parse(title.split()).tags)


def _is_broken(short: Sequence[OutputWord], sentence: Sequence[str]) -> bool:
    """Whether a wrong parse has cost a sentence its subject or its end."""
    last = bare(short[-1].text)
    beheaded = short[0].first > 0 and parse(sentence).tags[short[0].first] in ("VB", "VBP", "VBZ", "VBD")
    says_nothing = is_saying(last) and not any(piece.text.endswith((",", ',"')) for piece in short)
    return beheaded or says_nothing or last in LEANS_FORWARD


def _broken_off(words: Sequence[Word], timed: bool) -> str:
    """Up to the best break that fits, with a sign that the sentence goes on."""
    widths = list(accumulate(3 * len(word.text) if _WIDE.match(word.text) else len(word.text) + 1 for word in words))
    if widths[-1] <= AIM + 10:
        return tidy(join_words(words))
    ends = [at for at in range(1, len(words)) if AIM / 2 <= widths[at - 1] <= AIM + 10]
    if not ends:
        return tidy(join_words(words)[:AIM]) + ELLIPSIS
    end = max(ends, key=lambda at: break_strength(words, at, timed) + 0.5 * widths[at - 1] / AIM)
    return tidy(join_words(words[:end])) + ELLIPSIS
