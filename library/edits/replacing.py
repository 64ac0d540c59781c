"""Corrects a misheard name in the whole archive."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import groupby
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db.models import Q

from analysis.timeline import Span, Word, join_words
from library.edits.corrections import longest_turns, respell_speaker
from library.edits.overlay import is_named
from library.edits.placement import words_between
from library.edits.respelling import Respelling
from library.edits.transactions import BadEdit, EditTransaction, editing, tidy
from library.models import Edit, Paragraph, Recording

AROUND = 7  # words shown on each side
MAX_LISTED_PLACES = 50_000  # that one request can name


class Occurrence(NamedTuple):
    place: str  # names it among all others
    before: str
    words: list[Word]
    after: str
    replaced: str  # how the words would read

    @property
    def text(self) -> str:
        return join_words(self.words)


def occurrences(phrase: str, texts: bool = False, replacement: str = "") -> dict[Recording, list[Occurrence]]:
    """Finds a phrase in any letter case and punctuation. Nobody misheard a text, so those count only with `texts`."""
    respelling = Respelling(tidy(phrase), tidy(replacement))
    if not respelling.wanted:
        raise BadEdit("Give the words to replace.")
    likely = Paragraph.objects.filter(_holding_part_of(phrase))
    likely = likely if texts else likely.exclude(story__recording__kind=Recording.Kind.TEXT)
    paragraphs = Paragraph.objects.filter(story__in=likely.values("story")).select_related("story")
    found: dict[str, list[Occurrence]] = defaultdict(list)
    for story, own in groupby(paragraphs.only("word_rows", "story__recording_id").iterator(), lambda each: each.story):
        words = [word for each in own for word in each.words]
        found[story.recording_id] += _in(story.recording_id, words, respelling)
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


def _in(recording_id: str, words: list[Word], respelling: Respelling) -> Iterator[Occurrence]:
    for run, replaced in respelling.runs_in(words):
        before, after = words[max(0, run.start - AROUND) : run.start], words[run.stop : run.stop + AROUND]
        place = f"{recording_id}@{words[run.start].start:.3f}"
        yield Occurrence(place, join_words(before), words[run], join_words(after), replaced)


def replace_everywhere(
    phrase: str,
    replacement: str,
    author: str = "",
    texts: bool = False,
    leave: Container[str] = (),
    shown: Container[str] | None = None,
) -> list[Edit]:
    """Replaces at the places that were `shown`, or at all, except those in `leave`. One undo takes it back.

    The speakers of the same recordings are renamed too.
    """
    if not (replacement := tidy(replacement)):
        raise BadEdit("Give the words to put in their place.")
    batch, made = uuid4(), list[Edit]()
    for recording, found in occurrences(phrase, texts, replacement).items():
        chosen = [each for each in found if each.place not in leave and (shown is None or each.place in shown)]
        if not chosen:
            continue
        with editing(recording) as change:
            made += _rename_speakers(change, Respelling(tidy(phrase), replacement), author, batch)
            for each in chosen:
                span = Span(each.words[0].start, each.words[-1].end)
                words = change.words_around(span)
                # Someone else may have corrected it meanwhile.
                if each.replaced != each.text and each.text in join_words(words[words_between(words, span)]):
                    fields = {"was": each.text, "value": each.replaced, **span._asdict()}
                    made.append(change.add_edit(Edit.Kind.WORDS, author, batch, **fields))
    return made


def _rename_speakers(change: EditTransaction, respelling: Respelling, author: str, batch: UUID) -> Iterator[Edit]:
    for was in filter(is_named, longest_turns(change.before.voices)):
        if (name := respelling.applied_to(was)) != was:
            yield respell_speaker(change, was, name, author, batch)
