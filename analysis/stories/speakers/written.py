"""What captioners' labels and name banners say about who is speaking."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from analysis.captions.annotations import ROLE
from analysis.stories.speakers.mentions import key_of
from analysis.text.entities.ner import tag_entities
from analysis.timeline import INFERRED, Evidence, Reason, Role, ScreenText, Seconds, Span, Word, overlap

LONGEST_PAUSE = 15.0  # seconds; after a longer one, somebody else may be speaking
BANNER_SHARE = 0.75  # of the speech under a banner, which must be one speaker's for it to be their name
_ROLE_LABELS: dict[str, Role] = {
    "anchor": "anchor",
    "host": "anchor",
    "reporter": "reporter",
    "correspondent": "reporter",
}


class WrittenName(NamedTuple):
    name: str
    start: Seconds
    end: Seconds
    reason: Reason
    title: str = ""
    is_label: bool = False

    @property
    def is_given(self) -> bool:
        return self.reason.clue == "label"


def role_of(label: str) -> Role:
    return _ROLE_LABELS.get(label.lower().removeprefix("the "), "")


def labelled_turns(evidence: Evidence) -> Iterator[tuple[Span, str]]:
    """Yields each turn that the captioner labelled, with its label. Anchors read the start of a story."""
    labels: dict[float, str] = {}
    for kind, at, name in sorted(evidence.transcript.marks, key=lambda mark: mark.at):
        if kind != "paragraph":
            labels[at] = name or labels.get(at) or ("Anchor" if kind == "story" and evidence.timed else "")
    words = evidence.transcript.words
    for start, following in pairwise([*labels, float("inf")]):
        first, last = (bisect_left(words, at, key=lambda word: word.start) for at in (start, following))
        pauses = (at for at in range(first + 1, last) if words[at].start - words[at - 1].end > LONGEST_PAUSE)
        last = next(pauses, last) if evidence.timed else last
        if labels[start] and first < last:
            yield Span(start, words[last - 1].end), labels[start]


def label_reason(label: str, at: Seconds) -> Reason:
    """A name that Newsreel guessed, exported and has read back is still a guess."""
    clue: Literal["words", "label"] = "words" if label.endswith(INFERRED) else "label"
    return Reason(clue, f"The transcript labels this speaker “{label}”.", at)


def label_names(turns: Sequence[tuple[Span, str]]) -> list[WrittenName]:
    return [
        WrittenName(label.removesuffix(INFERRED), *span, label_reason(label, span.start), is_label=True)
        for span, label in turns
        if not (role_of(label) or ROLE.search(label) or any(map(str.isdigit, label)))
    ]


def banner_names(screen_text: Sequence[ScreenText]) -> list[WrittenName]:
    banners = [banner for banner in screen_text if banner.role == "name"]
    lines = [[*re.split(r" ?[|/(,:•] ?| [-–—] ", banner.text, maxsplit=1), ""] for banner in banners]
    tagged = tag_entities([f"{in_title_case(line[0])} said so." for line in lines])
    names = []
    for banner, line, found in zip(banners, lines, tagged, strict=True):
        if len(people := [name for name, kind in found if kind == "person" and " " in name]) == 1:
            reason = Reason("banner", f"A banner reads “{banner.text}” while they speak.", banner.start)
            title = banner.text[len(line[0]) :].lstrip(" |/,:•-–—") or line[0][: -len(people[0])].strip()
            names.append(WrittenName(people[0], banner.start, banner.end, reason, title))
    return names


def in_title_case(line: str) -> str:
    return re.sub(r"\bMc(\w)", lambda found: f"Mc{found[1].upper()}", line.title()) if line.isupper() else line


def stretches_under(written: WrittenName, spans: Sequence[Span], words: Sequence[Sequence[Word]]) -> list[int]:
    """Returns the stretches that a name belongs to. A banner does not name somebody who talks about that person."""
    first = max(bisect_left(spans, written.start, key=lambda span: span.start) - 1, 0)
    last = bisect_left(spans, written.end, key=lambda span: span.start)
    shares = {at: overlap(spans[at], written) for at in range(first, last)}
    main = max(shares, key=shares.__getitem__, default=None)
    if main is None or not shares[main]:
        return []
    if written.is_label:
        return [at for at in shares if 2 * shares[at] > spans[at].end - spans[at].start]
    surname = key_of(written.name.split()[-1])
    keys = [key_of(word.text) for word in words[main]]
    # A reporter's sign-off, or a self-introduction, is no talk about somebody else.
    is_talked_of = any(
        fuzz.ratio(surname, key) > 80
        and "i'm" not in keys[max(at - 3, 0) : at]
        and (len(keys) - at > 6 or len(keys) < 20)
        for at, key in enumerate(keys)
    )
    return [main] if shares[main] >= BANNER_SHARE * sum(shares.values()) and not is_talked_of else []
