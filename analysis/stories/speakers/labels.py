"""What a captioner's marks say about who is speaking."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from analysis.captions.annotations import ROLE
from analysis.stories.speakers.name_clues import WRITTEN, NameClue, Role
from analysis.stories.speakers.speeches import LONGEST_PAUSE, Speech
from analysis.timeline import Evidence, Turn

_ROLE_LABELS: dict[str, Role] = {
    "anchor": "anchor",
    "host": "anchor",
    "reporter": "reporter",
    "correspondent": "reporter",
}


def role_of(label: str) -> Role:
    return _ROLE_LABELS.get(label.lower(), "")


def marked_turns(evidence: Evidence) -> Iterator[tuple[Turn, str]]:
    """Returns each turn with its label. A bare `>>` does not say who speaks, so it starts a speaker of its own."""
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
        pauses = (at for at in range(first + 1, last) if words[at].start - words[at - 1].end > LONGEST_PAUSE)
        last, label = next(pauses, last) if evidence.timed else last, labels[start]
        story += label == "Anchor"
        if first < last:
            identity = (label, story) if label.lower() in _ROLE_LABELS else label or start
            yield Turn(numbers.setdefault(identity, len(numbers) + 1), start, words[last - 1].end), label


def label_clues(speeches: Sequence[Speech], marked: Sequence[tuple[Turn, str]]) -> Iterator[NameClue]:
    starts = [speech.start for speech in speeches]
    for turn, label in marked:
        moment = turn.start + min(turn.end - turn.start, 4) / 2
        if label and (index := bisect_left(starts, moment)) and moment <= speeches[index - 1].end:
            name = "" if ROLE.search(label) or any(map(str.isdigit, label)) else label
            yield NameClue(speeches[index - 1].speaker, name, WRITTEN, role_of(label))
