"""Finds what introductions, sign-offs and name banners say about who is speaking."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from analysis.stories.speakers.speeches import Speech
from analysis.text.entities.ner import tag_entities
from analysis.text.entities.networks import NETWORK
from analysis.text.tokenisation import fold
from analysis.timeline import Role, ScreenText, overlap, overlapping

# How far each kind of clue is trusted: for the name, and above all for its spelling.
WRITTEN = 3  # votes
OWN_WORDS = 2  # votes
OTHERS_WORDS = 1  # votes
SAME_NAME = 75  # likeness of two spellings, in per cent

_NAME = r"(?P<name>[A-Z][\w'’-]+(?: (?:[A-Z]\.|(?:van|von|de|del|al|bin)\b))?(?: [A-Z][\w'’-]+){1,5})"
_INTRODUCES_SELF = re.compile(rf"\b(?:I['’]m|I am|[Mm]y name is) {_NAME}(?=[,.!]|$| (?:in|with|for|and|at|from) )")
_SIGNS_OFF = re.compile(
    rf"^(?:(?:In|At|From|Reporting|Live|For|This is)\b[^,]*,? )?(?:I['’]m )?{_NAME}"
    rf"(?:,? (?:for |to )?\"?(?i:{NETWORK})\"?(?=[,.]|$| with | in )(?: ?\S+){{0,5}}$|,? reporting\.?$)"
)
_TO_REPORTER = re.compile(
    rf"{_NAME} (?:has (?:more|the (?:story|latest|details)|this report)|reports(?=\.| from| on| now| tonight)"
    r"|(?:is|joins us) (?:now )?(?:live|standing by))"
)
_TO_GUEST = re.compile(
    rf"(?:[Jj]oining (?:us|me)|bring in|[Ww]ith (?:me|us) now|joined (?:now )?by)\b.*?{_NAME}[.,]?$", re.DOTALL
)
_GUEST_JOINS = re.compile(rf"{_NAME}(?:, [^.]*,)? joins (?:us|me)")
_FROM_REPORTER = re.compile(rf"{_NAME},? (?:reporting|(?:live |(?:in|at) [\w ]+ )?for us)\b")
_FROM_GUEST = re.compile(rf"^{_NAME},? (?:thanks|thank you)\b")


class NameClue(NamedTuple):
    speaker: int
    name: str
    weight: int
    role: Role = ""


def spoken_clues(speeches: Sequence[Speech]) -> list[NameClue]:
    candidates = [candidate for index in range(len(speeches)) for candidate in _candidates(speeches, index)]
    clues = []
    for (clue, sentence), found in zip(candidates, tag_entities([sentence for _, sentence in candidates]), strict=True):
        # The tagger parts the name from its title, and a person from a place.
        people = [name for name, kind in found if kind == "person" and " " in name and name in clue.name]
        if len(people) == 1 and not (clue.weight == OTHERS_WORDS and _is_one_of_several(sentence, found)):
            clues.append(clue._replace(name=people[0]))
    return clues


def _is_one_of_several(sentence: str, found: Sequence[tuple[str, str]]) -> bool:
    return " and " in sentence and sum(kind == "person" for _, kind in found) > 1


def _candidates(speeches: Sequence[Speech], index: int) -> Iterator[tuple[NameClue, str]]:
    speech = speeches[index]
    before = speeches[index - 1] if index and speech.start - speeches[index - 1].end < 5 else None
    following = _takes_over(speech, speeches[index + 1 : index + 7])
    searches: list[tuple[re.Pattern[str], Sequence[str], Speech | None, Role]] = [
        (_INTRODUCES_SELF, [text for text in speech.sentences if not re.search(r'["“].*I[\'’]m', text)], speech, ""),
        (_SIGNS_OFF, speech.sentences[-2:], speech, "reporter"),
        (_TO_REPORTER, speech.sentences[-2:], following, "reporter"),
        (_TO_GUEST, speech.sentences[-4:], following, "interviewee"),
        (_GUEST_JOINS, speech.sentences[-4:], following, ""),
        (_FROM_REPORTER, speech.sentences[:2], before, "reporter"),
        (_FROM_GUEST, speech.sentences[:2], before, ""),
    ]
    for pattern, texts, named, role in searches:
        for text in texts:
            if named and (found := pattern.search(text)):
                if named is speech:
                    yield NameClue(named.speaker, found["name"], OWN_WORDS, role), text
                elif named.speaker != speech.speaker and not _mentions(named.sentences[:-2], found["name"]):
                    yield NameClue(named.speaker, found["name"], OTHERS_WORDS, role), text


def _takes_over(speech: Speech, following: Sequence[Speech]) -> Speech | None:
    """A report may open with somebody else's words, so the voice must also be the main one after the hand-over."""
    seconds: dict[int, float] = defaultdict(float)
    for other in following:
        if other.speaker != speech.speaker and other.start < speech.end + 45:
            seconds[other.speaker] += other.seconds
    if not seconds or following[0].start - speech.end > 10:
        return None
    main = max(seconds, key=seconds.__getitem__)
    return next((other for other in following[:2] if other.speaker == main and seconds[main] >= 5), None)


def _mentions(sentences: Sequence[str], name: str) -> bool:
    """Those who say a name are not its owner."""
    surname = fold(name).split()[-1]
    return any(fuzz.ratio(surname, word) > 80 for text in sentences for word in re.findall(r"\w+", fold(text)))


def banner_clues(speeches: Sequence[Speech], screen_text: Sequence[ScreenText]) -> list[NameClue]:
    """A name on the screen belongs to the voice heard all the while, unless that voice talks about the person."""
    candidates = []
    for banner in screen_text:
        if banner.role == "name" and (heard := overlapping(speeches, banner.start, banner.end)):
            main = max(heard, key=lambda speech: overlap(speech, banner))
            if overlap(main, banner) >= 0.75 * sum(overlap(speech, banner) for speech in heard):
                line = re.split(r" ?[|/(,:•] ?| [-–—] ", banner.text)[0]
                candidates.append((main, _in_title_case(line) if line.isupper() else line))
    clues = []
    for (speech, _), found in zip(
        candidates, tag_entities([f"{line} said so." for _, line in candidates]), strict=True
    ):
        people = [name for name, kind in found if kind == "person" and " " in name]
        if len(people) == 1 and not _mentions(speech.sentences, people[0]):
            clues.append(NameClue(speech.speaker, people[0], WRITTEN))
    return clues


def _in_title_case(line: str) -> str:
    return re.sub(r"\bMc(\w)", lambda found: f"Mc{found[1].upper()}", line.title())


def agreed_name(clues: Sequence[NameClue]) -> str:
    """Returns the name that has over twice the support of all others together, in its most trusted spelling."""
    support: Counter[str] = Counter()
    uses = Counter(clue.name for clue in clues)
    for clue in sorted(clues, key=lambda clue: (-clue.weight, -uses[clue.name])):
        alike = (name for name in support if fuzz.token_set_ratio(fold(name), fold(clue.name)) >= SAME_NAME)
        support[next(alike, clue.name)] += clue.weight
    return next((name for name, weight in support.items() if weight > 2 * (support.total() - weight)), "")
