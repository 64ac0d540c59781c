"""Corrects a misheard name in the whole archive."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db.models import Q

from analysis.text.sentences import words_of
from analysis.timeline import Span, Word, join_words
from library.edits.anchors import letters
from library.edits.corrections import add_renaming, longest_turns
from library.edits.overlay import is_named
from library.edits.placement import words_between
from library.edits.transactions import BadEdit, EditTransaction, editing, tidy
from library.models import Edit, Paragraph, Recording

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
    """Finds a phrase in any letter case and punctuation. Nobody misheard a text, so those count only with `texts`."""
    wanted = [letters(word.text) for word in words_of(tidy(phrase))]
    if not any(wanted):
        raise BadEdit("Give the words to replace.")
    likely = Paragraph.objects.filter(_holding_part_of(phrase))
    likely = likely if texts else likely.exclude(story__recording__kind=Recording.Kind.TEXT)
    paragraphs = Paragraph.objects.filter(story__in=likely.values("story")).select_related("story")
    found: dict[str, list[Occurrence]] = defaultdict(list)
    for story, own in groupby(paragraphs.only("word_rows", "story__recording_id").iterator(), lambda each: each.story):
        found[story.recording_id] += _in(story.recording_id, [word for each in own for word in each.words], wanted)
    recordings = Recording.objects.in_bulk([recording_id for recording_id, places in found.items() if places])
    return {each: sorted(found[each.id], key=lambda place: place.words[0].start) for each in recordings.values()}


def _holding_part_of(phrase: str) -> Q:
    """Lets the database pick the paragraphs that are worth decoding, by the phrase's longest run of letters."""
    clue = max(re.findall(r"\w+", phrase), key=len)
    if clue.isascii():
        return Q(text__icontains=clue)
    # SQLite folds the case of ASCII letters only, and so does PostgreSQL in some locales.
    cases = ({form for form in (each, each.lower(), each.upper(), each.casefold()) if len(form) == 1} for each in clue)
    return Q(text__iregex="".join(f"[{''.join(sorted(forms))}]" for forms in cases))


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
    """Replaces all but the places in `leave`, and the names of those recordings' speakers. One undo takes it back."""
    if not (replacement := tidy(replacement)):
        raise BadEdit("Give the words to put in their place.")
    batch, made = uuid4(), list[Edit]()
    for recording, found in occurrences(phrase, texts).items():
        if not (chosen := [each for each in found if each.place not in leave]):
            continue
        with editing(recording) as change:
            made += _rename_speakers(change, phrase, replacement, author, batch)
            for each in chosen:
                span, value = Span(each.words[0].start, each.words[-1].end), _replaced(each, phrase, replacement)
                words = change.words_around(span)
                # Someone else may have corrected it meanwhile.
                if value != each.text and each.text in join_words(words[words_between(words, span)]):
                    fields = {"was": each.text, "value": value, **span._asdict()}
                    made.append(change.add_edit(Edit.Kind.WORDS, author, batch, **fields))
    return made


def _replaced(found: Occurrence, phrase: str, replacement: str) -> str:
    """It keeps the punctuation and the possessive that the phrase lacks. A name that is already whole stays."""
    before, own, new = letters(found.before), letters(found.text), letters(replacement)
    around = before + own + letters(found.after)
    if own != new and any(
        around.startswith(new, at) for at in range(max(0, len(before + own) - len(new)), len(before) + 1)
    ):
        return found.text
    possessive = None if _POSSESSIVE.search(phrase) else _POSSESSIVE.search(found.text)
    (opening, closing), (own_opening, own_closing) = _edges(found.text), _edges(phrase.strip())
    closing = possessive[0] if possessive else closing.removeprefix(own_closing)
    return f"{opening.removesuffix(own_opening)}{replacement}{closing}"


def _edges(text: str) -> tuple[str, str]:
    return re.findall(r"^\W*", text)[0], re.findall(r"\W*$", text)[0]


def _rename_speakers(
    change: EditTransaction, phrase: str, replacement: str, author: str, batch: UUID
) -> Iterator[Edit]:
    misheard = re.compile(rf"\b{re.escape(tidy(phrase))}\b", re.IGNORECASE)
    for was in filter(is_named, longest_turns(change.before.voices)):
        if misheard.search(was) and replacement not in was:
            yield add_renaming(change, was, misheard.sub(lambda _: replacement, was), author, batch)
