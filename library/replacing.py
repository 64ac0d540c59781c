"""Corrects a misheard name in the whole archive."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple
from uuid import UUID, uuid4

from analysis.text.sentences import words_of
from analysis.timeline import Voices, Word, join_words, starting_in
from library.anchors import context_of, letters
from library.changes import BadEdit, add_edit, changing, tidy
from library.edits import longest_turns
from library.models import Edit, Paragraph, Recording
from library.overlay import is_named
from library.view import View

AROUND = 7  # words shown on each side
_POSSESSIVE = re.compile(r"['’]s\W*$", re.IGNORECASE)


class Occurrence(NamedTuple):
    place: str  # names it among all others
    before: str
    words: list[Word]
    after: str

    @property
    def text(self) -> str:
        return join_words(self.words)


def occurrences(phrase: str, texts: bool = False) -> dict[Recording, list[Occurrence]]:
    """Whatever its letter case and punctuation. Nobody misheard a written text, so those count only with `texts`."""
    wanted = [letters(word.text) for word in words_of(tidy(phrase))]
    if not any(wanted):
        raise BadEdit("Give the words to replace.")
    # SQLite folds the case of ASCII letters only.
    clue = max(re.findall(r"[a-z0-9]+|[^\W\u0000-\u052f]+", phrase.lower()), key=len, default="")
    likely = Paragraph.objects.filter(text__icontains=clue)
    likely = likely if texts else likely.exclude(story__recording__kind=Recording.Kind.TEXT)
    paragraphs = Paragraph.objects.filter(story__in=likely.values("story")).select_related("story")
    found: dict[str, list[Occurrence]] = defaultdict(list)
    for story, own in groupby(paragraphs.only("word_rows", "story__recording_id").iterator(), lambda each: each.story):
        found[story.recording_id] += _in(story.recording_id, [word for each in own for word in each.words], wanted)
    recordings = Recording.objects.in_bulk([recording_id for recording_id, places in found.items() if places])
    return {each: sorted(found[each.id], key=lambda place: place.words[0].start) for each in recordings.values()}


def _in(recording_id: str, words: list[Word], wanted: list[str]) -> Iterator[Occurrence]:
    spelt, reached = [letters(word.text) for word in words], 0
    for first in range(len(words) - len(wanted) + 1):
        end = first + len(wanted)
        if first < reached or not spelt[end - 1].startswith(wanted[-1]) or spelt[first : end - 1] != wanted[:-1]:
            continue
        if wanted[-1] in (spelt[end - 1], letters(_POSSESSIVE.sub("", words[end - 1].text))):
            before, after = words[max(0, first - AROUND) : first], words[end : end + AROUND]
            place = f"{recording_id}@{words[first].start:.3f}"
            yield Occurrence(place, join_words(before), words[first:end], join_words(after))
            reached = end


def replace_everywhere(
    phrase: str, replacement: str, author: str = "", texts: bool = False, leave: Container[str] = ()
) -> list[Edit]:
    """In all places but those in `leave`, and in the names of the same recordings' speakers. One undo takes it back."""
    if not (replacement := tidy(replacement)):
        raise BadEdit("Give the words to put in their place.")
    batch, made = uuid4(), list[Edit]()
    for recording, found in occurrences(phrase, texts).items():
        if not (chosen := [each for each in found if each.place not in leave]):
            continue
        with changing(recording):
            evidence = View(recording).evidence
            made += _rename_speakers(recording, evidence.voices, phrase, replacement, author, batch)
            words = evidence.transcript.words
            for each in chosen:
                start, end, value = each.words[0].start, each.words[-1].end, _replaced(each.text, phrase, replacement)
                # Someone else may have corrected it meanwhile.
                if value != each.text and each.text in join_words(starting_in(words, start, end + 0.001)):
                    place = {"start": start, "end": end, "context": context_of(words, start, len(each.words))}
                    made.append(
                        add_edit(recording, Edit.Kind.WORDS, author, batch, was=each.text, value=value, **place)
                    )
    return made


def _replaced(found: str, phrase: str, replacement: str) -> str:
    """It keeps the punctuation around it, and a possessive that the phrase lacks."""
    before = re.match(r"\W*", found)
    after = (None if _POSSESSIVE.search(phrase) else _POSSESSIVE.search(found)) or re.search(r"\W*$", found)
    return f"{before[0] if before else ''}{replacement}{after[0] if after else ''}"


def _rename_speakers(
    recording: Recording, voices: Voices, phrase: str, replacement: str, author: str, batch: UUID
) -> Iterator[Edit]:
    misheard = re.compile(rf"\b{re.escape(tidy(phrase))}\b", re.IGNORECASE)
    for was, span in longest_turns(voices).items():
        if is_named(was) and (name := misheard.sub(lambda _: replacement, was)) != was:
            yield add_edit(recording, Edit.Kind.SPEAKER, author, batch, was=was, value=name, **span._asdict())
