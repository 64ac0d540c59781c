"""Says who the speakers are: their part in the programme and, where the evidence is clear, their names."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from analysis.stories.names import WRITTEN, Clue, Role, agreed_name, banner_clues, spoken_clues
from analysis.stories.speeches import Speech, speeches_of
from analysis.timeline import Evidence, Speaker, Turn, Voices

VISIT = 60.0  # seconds; a speaker who returns after longer has come back to the programme
LONGEST_SOUNDBITE = 40.0  # seconds
_ROLE_LABELS: dict[str, Role] = {
    "anchor": "anchor",
    "host": "anchor",
    "reporter": "reporter",
    "correspondent": "reporter",
}
_NOT_A_NAME = re.compile(
    r"\d|\b(?:anchor|host|reporter|correspondent|announcer|narrator|translator|interpreter|caller|voice|a?vo|speaker"
    r"|(?:wo)?man|(?:fe)?male|boy|girl|child|kid|crowd|audience|all|both|unidentified|interviewer|moderator|operator)\b",
    re.IGNORECASE,
)


def identify_speakers(evidence: Evidence) -> Voices:
    """Names and roles for the evidence's turns. Without turns, the captioner's marks stand in for them."""
    marked = list(_marked_turns(evidence))
    turns = evidence.voices.turns or [turn for turn, _ in marked]
    speeches = speeches_of(turns, evidence.transcript)
    clues = [*_label_clues(speeches, marked), *banner_clues(speeches, evidence.pictures.screen_text)]
    if evidence.transcript.language in ("en", ""):
        clues += spoken_clues(speeches)
    about = defaultdict(list)
    for clue in clues:
        about[clue.speaker].append(clue)
    roles = _roles(speeches, about) if evidence.timed else {}
    speakers = [
        Speaker(number, agreed_name([clue for clue in about[number] if clue.name]), roles.get(number, ""))
        for number in dict.fromkeys(turn.speaker for turn in turns)
    ]
    return Voices(turns, speakers) if evidence.voices.turns else _known_only(turns, speakers)


def _marked_turns(evidence: Evidence) -> Iterator[tuple[Turn, str]]:
    """Each with its label. A bare `>>` does not say who speaks, so it starts a speaker of its own."""
    labels: dict[float, str] = {}
    for kind, at, name in sorted(evidence.transcript.marks, key=lambda mark: mark.at):
        if kind != "paragraph":
            labels[at] = name or labels.get(at) or ("Anchor" if kind == "story" and evidence.timed else "")
    words = evidence.transcript.words
    numbers: dict[object, int] = {}
    story = 0
    for start, following in pairwise([*labels, evidence.span.end]):
        first, last = (bisect_left(words, at, key=lambda word: word.start) for at in (start, following))
        # The captioner's silence is a break, after which somebody else speaks.
        silences = (at for at in range(first + 1, last) if evidence.timed and words[at].start - words[at - 1].end > 15)
        last, label = next(silences, last), labels[start]
        story += label == "Anchor"
        if first < last:
            identity = (label, story) if label.lower() in _ROLE_LABELS else label or start
            yield Turn(numbers.setdefault(identity, len(numbers) + 1), start, words[last - 1].end), label


def _label_clues(speeches: Sequence[Speech], marked: Sequence[tuple[Turn, str]]) -> Iterator[Clue]:
    starts = [speech.start for speech in speeches]
    for turn, label in marked:
        moment = turn.start + min(turn.end - turn.start, 4) / 2
        if label and (index := bisect_left(starts, moment)) and moment <= speeches[index - 1].end:
            name = "" if _NOT_A_NAME.search(label) else label
            yield Clue(speeches[index - 1].speaker, name, WRITTEN, _ROLE_LABELS.get(label.lower(), ""))


def _roles(speeches: Sequence[Speech], clues: dict[int, list[Clue]]) -> dict[int, Role]:
    places = defaultdict(list)
    for index, speech in enumerate(speeches):
        places[speech.speaker].append(index)
    roles = {number: _own_role(speeches, own, clues[number]) for number, own in places.items()}
    for number, own in places.items():
        beside = (
            speeches[other].speaker for index in own for other in (index - 1, index + 1) if 0 <= other < len(speeches)
        )
        # A second anchor may never steer, but keeps coming back to take turns with the first.
        turns_taken = sum(roles[other] == "anchor" for other in beside)
        if not roles[number] and _returns([speeches[index] for index in own]) >= 3 and turns_taken >= max(4, len(own)):
            roles[number] = "anchor"
    staff = [roles[speech.speaker] in ("anchor", "reporter") for speech in speeches]
    for number, own in places.items():
        if not roles[number] and all(speeches[index].seconds <= LONGEST_SOUNDBITE for index in own):
            framed = [any(staff[max(index - 3, 0) : index]) and any(staff[index + 1 : index + 4]) for index in own]
            in_report = any(roles[other.speaker] == "reporter" for other in speeches[max(own[0] - 3, 0) : own[0] + 4])
            quoted = all(speeches[index - 1].speaker == speeches[(index + 1) % len(speeches)].speaker for index in own)
            if all(framed) and (in_report or quoted):
                roles[number] = "soundbite"
    return roles


def _returns(own: Sequence[Speech]) -> int:
    return sum(later.start - earlier.end > VISIT for earlier, later in pairwise(own))


def _own_role(speeches: Sequence[Speech], places: Sequence[int], clues: Sequence[Clue]) -> Role:
    """What a speaker's own behaviour shows. `places` are the indices of their speeches."""
    own = [speeches[index] for index in places]
    seconds = sum(speech.seconds for speech in own)
    stated: Counter[Role] = Counter()
    for clue in clues:
        stated[clue.role] += clue.weight * bool(clue.role)
    told = stated.most_common(1)[0][0] if stated.total() else ""
    steers = sum(speech.has("teases") or speech.has("introduces") or speech.has("moves on") for speech in own)
    opens = places[0] == 0 and own[0].has("welcomes") and (steers > 0 or bool(clues))
    if told == "anchor" or (seconds >= 20 and steers >= 2 + 2 * bool(told) and _returns(own)) or (opens and not told):
        return "anchor"
    answers = sum(speeches[index - 1].asks and speeches[index].seconds >= 4 for index in places if index)
    if told:
        return told
    if answers >= 2 and answers > sum(speech.asks for speech in own):
        return "interviewee"
    # A reporter narrates around the words of others, and unlike a talker does not ask, or speak of themselves.
    resumes = [later for earlier, later in pairwise(own) if 2 < later.start - earlier.end < LONGEST_SOUNDBITE]
    narrates = resumes and seconds >= max(25, (own[-1].end - own[0].start) / 2) and len(speeches) > len(own)
    return "reporter" if narrates and not any(speech.asks or speech.has("converses") for speech in own) else ""


def _known_only(turns: Sequence[Turn], speakers: Sequence[Speaker]) -> Voices:
    """Of speakers made from marks, those of whom something is known. One name, or a nameless role, is one speaker."""
    known: dict[str, Speaker] = {}
    numbers = {}
    for speaker in speakers:
        if identity := speaker.name or speaker.role:
            first = known.setdefault(identity, Speaker(len(known) + 1, speaker.name, speaker.role))
            numbers[speaker.number] = first.number
    kept = [turn._replace(speaker=numbers[turn.speaker]) for turn in turns if turn.speaker in numbers]
    return Voices(kept, list(known.values()))
