"""A title cut from the story's own lead, in milliseconds."""

import re
from collections.abc import Sequence
from itertools import accumulate

from analysis.summaries.english.breaks import LEANS_FORWARD, break_strength
from analysis.summaries.english.claims import is_saying
from analysis.summaries.english.compression import ELLIPSIS, compress, fluent, joined
from analysis.summaries.english.syntax import bare, parse
from analysis.summaries.scoring.dialogue import Dialogue
from analysis.summaries.scoring.reading import Reading
from analysis.summaries.scoring.scores import leans_back, scores
from analysis.summaries.titles.wording import tidy
from analysis.text.sentences import words_of
from analysis.timeline import UNSPACED, Evidence, Word, join_words

AIM, LONGEST = 75, 110  # characters
SHORT = 80  # a lead this short is a title as it stands
FEWEST_WORDS = 4
OPENING = 8  # sentences among which the lead is looked for
TRIES = 3
_LEAD_IN = re.compile(
    r"(?:(?:and|but|also|meanwhile|finally|all right|okay|in other news|plus|coming up|still to come"
    r"|(?:just|still) ahead(?: for you)?|new (?:at \w+|tonight|this morning)|this just in|back (?:here )?at home"
    r"|good (?:morning|afternoon|evening)),? "
    r"|(?:now|well|so|then|first|next|tonight|today|overseas|you know|this (?:morning|evening)|(?:some )?breaking news"
    r"|developing (?:now|tonight|this morning)|happening now)[,:] )+",
    re.IGNORECASE,
)
_SEGUE = re.compile(
    r"(?:(?:we|let's|let us|we'll|we want to|we're going to|i want to) (?:now )?(?:begin|start|turn|go|get|move)"
    r"|turning|now|moving|back)(?: (?:now|on|back|first|tonight|today|this \w+|right|though))* "
    r"(?:(?:with|to|in) [^,]{1,40},? where |(?:with|to) )|to [^,]{1,30} (?:now, |where )(?:where )?",
    re.IGNORECASE,
)
_CHAT = re.compile(r"^(?:let's|look|here's|check)\b|\b(?:we|you|i)\b", re.IGNORECASE)
_SUPPOSES = re.compile(r"(?:if|when|whether|as)\b", re.IGNORECASE)
_KNOWN_ALREADY = re.compile(r"The [a-z]+ (?:is|was|has|will|said)\b|(?:Mr|Mrs|Ms)\.? ")
_DANGLING = ("a", "an", "the", "and", "or", "but", "of")  # at the end of a recording that stops short
_WIDE = re.compile(f"[{UNSPACED}]")


def lead_title(story: Evidence) -> str:
    reading = Reading(story)
    return title_from_lead(reading, scores(reading, Dialogue(reading)))


def title_from_lead(reading: Reading, worth: Sequence[float]) -> str:
    """The best of the opening sentences that can be made short enough. Failing that, the start of the best."""
    opening = [at for at, score in enumerate(worth) if score > 0][:OPENING] or list(range(len(worth)))[:1]
    fitness = {at: _fitness(reading, at) * worth[at] / (1 + order / 2) for order, at in enumerate(opening)}
    leads = sorted(fitness, key=lambda at: -fitness[at])[:TRIES]
    if not leads:
        return ""
    if not reading.english:
        return _broken_off(reading.sentences[leads[0]], reading.story.timed)
    titles = []
    for at in leads:
        if fitness[at] >= 0.5 * fitness[leads[0]]:
            titles.append(_compressed(reading.texts[at]))
            if len(titles[-1]) <= LONGEST and (len(reading.texts[at]) > SHORT or _has_verb(titles[-1])):
                return titles[-1]
    return titles[0] if len(titles[0]) <= LONGEST else _broken_off(words_of(titles[0]), timed=False)


def without_lead_in(text: str) -> str:
    """A sentence without the words by which a presenter gets to it."""
    for pattern in (_LEAD_IN, _SEGUE):
        if (found := pattern.match(text)) and text[found.end() :].count(" ") >= FEWEST_WORDS - 1:
            text = text[found.end() :]
    return text


def _fitness(reading: Reading, at: int) -> float:
    text = reading.texts[at]
    fitness = min(1, (len(reading.terms[at]) + 0.1) / 4) * (0.6 if text[-1] == "?" else 1)
    if reading.english:
        text = without_lead_in(text)
        fitness *= (0.4 if leans_back(text) else 1) * (0.4 if _CHAT.search(text) else 1)
        fitness *= 0.3 if _SUPPOSES.match(text) else 1
        fitness *= 0.6 if at and _KNOWN_ALREADY.match(text) else 1
    return fitness


def _compressed(text: str) -> str:
    """Broadcast sentences are loose, and the less that is cut from them, the less can go wrong."""
    words = without_lead_in(text).split()
    if len(whole := tidy(joined(fluent(words)))) <= SHORT:
        return whole + ELLIPSIS if text[-1].isalpha() and bare(words[-1]) in _DANGLING else whole or tidy(text)
    short = [piece.text for piece in compress(words, AIM, "characters", "headline")]
    if len(short) <= FEWEST_WORDS + 1 or _is_broken(short):  # "A man was killed" tells nobody which story this is
        short = [piece.text for piece in compress(words, SHORT, "characters", "quotation")]
    return tidy(" ".join(short))


def _has_verb(title: str) -> bool:
    return bool(title) and any(tag[0] in "VM" for tag in parse(title.split()).tags)


def _is_broken(words: Sequence[str]) -> bool:
    last = bare(words[-1])
    return last in LEANS_FORWARD or (is_saying(last) and not any(word.endswith((",", ',"')) for word in words))


def _broken_off(words: Sequence[Word], timed: bool) -> str:
    """Up to the best break that fits, with a sign that the sentence goes on."""
    widths = list(accumulate(3 * len(word.text) if _WIDE.match(word.text) else len(word.text) + 1 for word in words))
    if widths[-1] <= AIM + 10:
        return tidy(join_words(words))
    ends = [at for at in range(1, len(words)) if AIM / 3 <= widths[at - 1] <= AIM + 10]
    if not ends:
        return tidy(join_words(words)[:AIM]) + ELLIPSIS
    end = max(ends, key=lambda at: break_strength(words, at, timed) + 0.5 * widths[at - 1] / AIM)
    return tidy(join_words(words[:end])) + ELLIPSIS
