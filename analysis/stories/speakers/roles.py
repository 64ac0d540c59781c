"""Tells each speaker's part in the programme from how they take their turns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from analysis.stories.speakers.name_clues import NameClue, Role
from analysis.stories.speakers.speeches import Speech

VISIT = 60.0  # seconds; a speaker who returns after longer has come back to the programme
LONGEST_SOUNDBITE = 40.0  # seconds


def roles_of(speeches: Sequence[Speech], clues: dict[int, list[NameClue]]) -> dict[int, Role]:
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


def _own_role(speeches: Sequence[Speech], places: Sequence[int], clues: Sequence[NameClue]) -> Role:
    """Returns what a speaker's own behaviour shows. `places` are the indices of their speeches."""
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
