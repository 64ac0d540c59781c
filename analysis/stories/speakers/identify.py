"""Says who the speakers are: their part in the programme and, where the evidence is clear, their names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from analysis.captions.labels import NUMBERED, is_role, is_shared
from analysis.stories.speakers.attributed import attributed_turns
from analysis.stories.speakers.labels import label_clues, marked_turns, role_of
from analysis.stories.speakers.name_clues import WRITTEN, NameClue, agreed_name, banner_clues, spoken_clues
from analysis.stories.speakers.roles import roles_of
from analysis.stories.speakers.speeches import Speech, speeches_of
from analysis.text.entities.aliases import same_person
from analysis.timeline import Evidence, NameOffer, Speaker, Turn, Voices


def identify_speakers(evidence: Evidence, offers: Sequence[NameOffer] = ()) -> Voices:
    """Names and roles for the evidence's turns. Without turns, the captioner's marks stand in for them."""
    if evidence.transcript.attributed:
        return _attributed(evidence)
    marked = list(marked_turns(evidence))
    turns = evidence.voices.turns or [turn for turn, _ in marked]
    speeches = speeches_of(turns, evidence.transcript)
    speakers = _cast(evidence, speeches, list(label_clues(speeches, marked)))
    if not evidence.voices.turns:
        return _known_only(turns, speakers)
    offered = {offer.voice: offer for offer in offers}
    return Voices(turns, [_with_offer(speaker, offered.get(speaker.number)) for speaker in speakers])


def _with_offer(speaker: Speaker, offer: NameOffer | None) -> Speaker:
    if speaker.name or offer is None:
        return speaker
    return replace(speaker, name=offer.name, basis="inferred", reason=offer.reason)


def _cast(evidence: Evidence, speeches: Sequence[Speech], written: Sequence[NameClue]) -> list[Speaker]:
    clues = [*written, *banner_clues(speeches, evidence.pictures.screen_text)]
    if evidence.transcript.language in ("en", ""):
        clues += spoken_clues(speeches)
    about = defaultdict(list)
    for clue in clues:
        about[clue.speaker].append(clue)
    roles = roles_of(speeches, about) if evidence.timed else {}
    return [
        Speaker(number, agreed_name([clue for clue in about[number] if clue.name]), roles.get(number, ""))
        for number in dict.fromkeys(speech.speaker for speech in speeches)
    ]


def _attributed(evidence: Evidence) -> Voices:
    """A name in a label stands. Other evidence may name a speaker whose label is a number or a role.

    It may not give them the name of another, whom the source tells apart from them.
    """
    turns, labels = attributed_turns(evidence)
    clues = [NameClue(number, "", WRITTEN, role_of(label)) for number, label in labels.items() if role_of(label)]
    taken = {label for label in labels.values() if not is_role(label)}
    speakers = []
    for speaker in _cast(evidence, speeches_of(turns, evidence.transcript), clues):
        label = labels.get(speaker.number, "")
        found = "" if speaker.name in taken or is_shared(label) else speaker.name
        name = label if label and not is_role(label) else found or ("" if NUMBERED.fullmatch(label) else label)
        taken.add(name)
        speakers.append(replace(speaker, name=name))
    return Voices(turns, speakers)


def _known_only(turns: Sequence[Turn], speakers: Sequence[Speaker]) -> Voices:
    """Of speakers made from marks, those of whom something is known. One person, or a nameless role, is one speaker."""
    groups: dict[str, list[Speaker]] = defaultdict(list)
    for speaker in speakers:
        if speaker.name:
            namesakes = (name for name, group in groups.items() if group[0].name and same_person(name, speaker.name))
            groups[next(namesakes, speaker.name)].append(speaker)
        elif speaker.role:
            groups[speaker.role].append(speaker)
    known: list[Speaker] = []
    numbers: dict[int, int] = {}
    for number, group in enumerate(groups.values(), 1):
        names, roles = Counter(each.name for each in group), Counter(each.role for each in group if each.role)
        usual = max(names, key=lambda name: (names[name], -name.count(" ")))
        known.append(Speaker(number, usual, roles.most_common(1)[0][0] if roles else ""))
        numbers |= {each.number: number for each in group}
    return Voices([turn._replace(speaker=numbers[turn.speaker]) for turn in turns if turn.speaker in numbers], known)
