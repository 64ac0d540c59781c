"""Finds the places where the archive spells a phrase, so that it can be corrected in all of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from analysis.errors import NewsreelError
from analysis.text.sentences import words_of
from analysis.timeline import Word
from library.models import Paragraph, Recording
from library.overlay import letters

_POSSESSIVE = re.compile(r"['’]s\W*$", re.IGNORECASE)


class NoPhrase(NewsreelError):
    pass


def occurrences(phrase: str) -> dict[Recording, list[list[Word]]]:
    """Every run of words in a story that spells the phrase, whatever its letter case and punctuation."""
    wanted = [letters(word.text) for word in words_of(phrase)]
    if not any(wanted):
        raise NoPhrase("Give the words to replace.")
    # SQLite folds the case of ASCII letters only.
    clue = max(re.findall(r"[a-z0-9]+|[^\W\u0000-\u052f]+", phrase.lower()), key=len, default="")
    stories = Paragraph.objects.filter(text__icontains=clue).values("story")
    paragraphs = Paragraph.objects.filter(story__in=stories).only("word_rows", "story__recording_id")
    found = defaultdict(list)
    for story, own in groupby(paragraphs.select_related("story").iterator(), lambda paragraph: paragraph.story):
        found[story.recording_id] += _runs([word for paragraph in own for word in paragraph.words], wanted)
    recordings = Recording.objects.in_bulk([recording_id for recording_id, runs in found.items() if runs])
    return {recording: sorted(found[key], key=lambda run: run[0].start) for key, recording in recordings.items()}


def _runs(words: list[Word], wanted: list[str]) -> Iterator[list[Word]]:
    spelt, after = [letters(word.text) for word in words], 0
    for last in range(len(wanted) - 1, len(words)):
        first = last - len(wanted) + 1
        if first >= after and spelt[last].startswith(wanted[-1]) and spelt[first:last] == wanted[:-1]:
            owner = letters(_POSSESSIVE.sub("", words[last].text))
            if wanted[-1] in (spelt[last], owner):
                yield words[first : last + 1]
                after = last + 1


def replaced(found: str, phrase: str, replacement: str) -> str:
    """What an occurrence becomes: it keeps the punctuation around it, and a possessive that the phrase lacks."""
    before = re.match(r"\W*", found)
    after = (None if _POSSESSIVE.search(phrase) else _POSSESSIVE.search(found)) or re.search(r"\W*$", found)
    return f"{before[0] if before else ''}{replacement}{after[0] if after else ''}"
