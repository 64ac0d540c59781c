"""Separates what was said from what captioners add: `>>`, speakers' names, sounds, and their own credit."""

import re
from collections import Counter
from itertools import groupby

from analysis.captions.written import MARKED_VOICE
from analysis.text.truecasing import is_name, truecase_text
from analysis.timeline import INFERRED, Mark

MIN_SMALL_LETTERS = 5  # in a row that changes to mixed case
MIN_CAPITALS = 3  # in a row that changes to capitals
_ROLES = (
    "reporter|anchor|host|announcer|narrator|translator|interpreter|correspondent|caller|voice|vo|avo|speaker"
    "|man|woman|male|female|boy|girl|child|kid|crowd|audience|all|both|unidentified|interviewer|moderator|operator"
)
ROLE = re.compile(rf"\b(?:{_ROLES})\b", re.IGNORECASE)
ONLY_ROLES = re.compile(rf"(?:(?:{_ROLES})[ :#\d]*)+", re.IGNORECASE)
NOT_IN_A_NAME = re.compile(
    r"(?:^|\s)(?:i|we|you|he|she|it|they|this|that|these|here|there|is|are|was|and|but|so|to|in|on|at|for|with|my|our"
    r"|his|her|said|says|quote|note|warning|update|breaking|tonight|today|now|next|first|second|finally|plus|look"
    r"|well|yes|no|example|answer|question|remember|step|number|news|up)(?:['’]\w+)?(?=\s|$)",
    re.IGNORECASE,
)
SOUND_EFFECT = re.compile(
    r"\b(?:laugh|applau|cheer|music|inaudible|indistinct|unintelligible|crosstalk|sigh|cough|chuckl|speak|bleep|sfx)",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\[[^\[\]>]{0,150}\]|(?<!\w)[(（][^()（）>]{0,150}[)）]|(?m:^\*[^*\n]{1,60}\*$)")
_NOT_SPEECH = re.compile(
    r"(?:--\s*)?\b(?:closed[ -])?(?:caption(?:s|ed|ing)|subtitle[sd]|subtitling)\s+"
    r"(?:(?:provided|performed|sponsored|paid for|made possible)\s+)?by\b(?:.{0,60}\s+-*\s*www\.\S+|.*)"
    r"|^sfx:.*|[♪♫♬♩]+|(?<!\S)\[[ a-z]{0,25}$|^#(?=\s)|(?<=\s)#$",
    re.IGNORECASE | re.MULTILINE,
)
_SPOKEN_BEFORE = re.compile(r"[^\W_],?[ ]$")
_SPEAKER_CHANGE = re.compile(r"(?P<chevrons>>{2,}|^>(?=\s))|^[-–‐](?![-–\d])", re.MULTILINE)
_SPEAKER_LABEL = re.compile(
    r"(?P<before>^|>>|\x03|[-–‐\])♪.?!] )[ ]{0,3}"
    r"(?P<name>[^\W\d_][\w.'’-]{0,25}(?: #?[\w.'’-]{1,25}){0,3}?)(?:, [\w .'’-]{2,50}(?<![a-z]))?"
    r"(?: ?\([^()\n]{1,30}\))?:(?=\s)",
    re.MULTILINE,
)


def strip_annotations(text: str, attributed: bool = False) -> tuple[str, list[Mark]]:
    """Returns the text with all but speech turned into spaces, so that offsets hold, and its marks by offset.

    An attributed text has a marker for each of its speakers, so little else in it is taken for one.
    """
    marks: list[Mark] = []
    text = _without_labels(text, marks, attributed)
    voices = list(MARKED_VOICE.finditer(text))
    text = MARKED_VOICE.sub(lambda found: "\x03" * len(found[0]), text)  # brackets in a name are no sound

    def bracketed(found: re.Match[str]) -> str:
        inside = " ".join(found[0][1:-1].split())
        aside = found[0][0] in "(（" and _SPOKEN_BEFORE.search(text[max(0, found.start() - 3) : found.start()])
        if ONLY_ROLES.fullmatch(inside) and not attributed:
            marks.append(Mark("speaker", found.start(), _as_name(inside.strip(" :"))))
        elif aside and not (SOUND_EFFECT.search(inside) or found[0][1] == " " or _is_shouted_phrase(inside)):
            return found[0]
        return _blank(found)

    text = _BRACKETED.sub(bracketed, text)
    text = _NOT_SPEECH.sub(lambda found: found[0] if _is_within_sentence(found) else _blank(found), text)
    for change in _SPEAKER_CHANGE.finditer(text):
        if change["chevrons"] or not attributed:
            marks.append(Mark("story" if len(change["chevrons"] or "") > 2 else "speaker", change.start()))
    marks += [
        Mark("speaker", next(own).start(), _as_name(name)) for name, own in groupby(voices, lambda found: found[1])
    ]
    text = _SPEAKER_CHANGE.sub(_blank, text).replace("\x03", " ")
    return text, sorted([*marks, *_changes_of_case(text)], key=lambda mark: mark.at)


def _changes_of_case(text: str) -> list[Mark]:
    """Marks each change of case.

    Live captioners write in capitals, and adverts bring their own captions, mostly in mixed case.
    """
    if sum(map(str.isupper, text)) < sum(map(str.islower, text)):
        return []
    marks, mixed = [], False
    for row in re.finditer(r"\S.*", text):
        capitals, small = sum(map(str.isupper, row[0])), sum(map(str.islower, row[0]))
        if (capitals >= MIN_CAPITALS and not small) if mixed else small >= max(MIN_SMALL_LETTERS, capitals):
            mixed = not mixed
            marks.append(Mark("mixed case" if mixed else "capitals", row.start()))
    return marks


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _is_shouted_phrase(inside: str) -> bool:
    return inside.isupper() and (" " in inside or len(inside) > 6)


def _is_within_sentence(found: re.Match[str]) -> bool:
    """Returns whether a match is speech, as in "the film was subtitled by volunteers". A credit stands alone."""
    before = found.string[max(0, found.start() - 3) : found.start()]
    return found[0][0].isalpha() and bool(_SPOKEN_BEFORE.search(before) or found[0].islower())


def _without_labels(text: str, marks: list[Mark], attributed: bool) -> str:
    uses = Counter(found["name"] for found in _SPEAKER_LABEL.finditer(text))

    def label(found: re.Match[str]) -> str:
        is_shouted_role = found["name"].isupper() and ONLY_ROLES.fullmatch(found["name"])
        if not _is_speaker_label(found, uses[found["name"]]) or (attributed and not is_shouted_role):
            return found[0]
        marks.append(Mark("speaker", found.start("name"), _as_name(found["name"]) + INFERRED * (INFERRED in found[0])))
        return found["before"].ljust(len(found[0]))

    return _SPEAKER_LABEL.sub(label, text)


def _is_speaker_label(found: re.Match[str], uses: int) -> bool:
    """Returns whether words before a colon name a speaker. "HERE'S THE THING:" was said, and must stay."""
    name, text = found["name"], found.string
    if NOT_IN_A_NAME.search(name) or name.upper() == "SFX":
        return False
    if ONLY_ROLES.fullmatch(name):
        return True
    if not (name[0].isupper() and name.split()[-1][0] == name.split()[-1][0].upper()):
        return False
    if found["before"] == ">>":
        return True
    following = text[found.end() : found.end() + 20]
    other_case = name.isupper() != following.isupper()
    if found["before"] == "" and re.search(r"[^\W_],?\n$", text[max(0, found.start() - 3) : found.start()]):
        return other_case and (uses > 1 or _as_name(name) != name)  # a row may begin in mid-sentence, with "NASA:"
    return other_case or uses > 1 or bool(ROLE.search(name)) or all(map(is_name, name.split()))


def _as_name(label: str) -> str:
    if not label.isupper():
        return label[:1].upper() + label[1:] if label.islower() else label
    return " ".join(truecase_text(word, "en") for word in label.split())
