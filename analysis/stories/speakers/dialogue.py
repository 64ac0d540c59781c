"""Finds the speakers of a written interview, whose paragraphs open with their names."""

from collections import Counter
from itertools import groupby, pairwise

from analysis.captions.labels import NUMBERED, full_names, is_certain, speaker_name, split_labels
from analysis.stories.speakers.written import in_title_case, role_of
from analysis.timeline import Speaker, Transcript, Turn, Voices, join_words, starting_in

LABELLED_SHARE = 0.25  # of the paragraphs; an article has fewer that open with a word and a colon
_OPENING_WORDS = 24  # of a paragraph, which hold its label


def dialogue_speakers(transcript: Transcript) -> Voices:
    """The labels are among the text's words, so each turn starts with its own."""
    words = transcript.words
    edges = [0.0, *(mark.at for mark in transcript.marks if mark.kind == "paragraph"), float("inf")]
    paragraphs = [own for start, end in pairwise(edges) if (own := starting_in(words, start, end))]
    openings = [join_words(own[:_OPENING_WORDS]) for own in paragraphs]
    if sum(":" in text or "：" in text for text in openings) < 3:
        return Voices()
    labels = [label for label, _ in split_labels([part for text in openings for part in (text, "")])[::2]]
    full = full_names(set(filter(None, labels)), ())
    labels = [label and full.get(label, label) for label in labels]
    order = [label for label, _ in groupby(filter(None, labels))]
    # People take turns. A list of headings, or a header's fields, has each label once.
    returning = [label for label, uses in Counter(order).items() if uses > 1 and is_certain(label, uses)]
    if not returning or sum(map(bool, labels)) < LABELLED_SHARE * len(labels):
        return Voices()
    first = next(at for at, label in enumerate(labels) if label in returning)
    numbers: dict[str, int] = {}
    turns: list[Turn] = []
    speaking = ""
    for label, own in zip(labels[first:], paragraphs[first:], strict=True):
        goes_on, speaking = label is None, speaking if label is None else speaker_name(label)
        if speaking:
            start = turns.pop().start if goes_on else own[0].start
            turns.append(Turn(numbers.setdefault(speaking, len(numbers) + 1), start, own[-1].end))
    return Voices(turns, [Speaker(number, _shown(label), role_of(label)) for label, number in numbers.items()], True)


def _shown(label: str) -> str:
    if NUMBERED.fullmatch(label):
        return ""
    return in_title_case(label) if len(label) > 3 else label
