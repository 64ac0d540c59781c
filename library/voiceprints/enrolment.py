"""Stores a recording's voiceprints, and gives them the names that banners, labels and people give their speakers."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db import transaction
from django.db.models import F
from numpy.typing import NDArray

from analysis.captions.labels import is_role
from analysis.speech.voice_matching import owners
from analysis.timeline import Speaker, Turn
from library import results
from library.edited import EditedRecording
from library.edits.overlay import is_named
from library.models import Recording, Voiceprint
from library.vector_storage import packed
from library.voiceprints.matching import match_due
from library.voiceprints.withdrawal import forget, unsettle


def keep(recording: Recording, turns: Sequence[Turn], vectors: Mapping[int, NDArray[np.float32]]) -> None:
    """Replaces a recording's prints. Call this inside a transaction."""
    longest = {turn.speaker: turn.start for turn in sorted(turns, key=lambda turn: turn.end - turn.start)}
    forget(Recording.objects.filter(id=recording.id))
    Voiceprint.objects.bulk_create(
        Voiceprint(recording=recording, voice=voice, at=longest[voice], vector=packed(vector), due=1)
        for voice, vector in vectors.items()
    )


def follow_names(recording: Recording) -> None:
    """Gives a recording's prints the names that its speakers now have, and brings all offers up to date."""
    edited = EditedRecording(recording)
    trusted = {speaker.number: speaker.name for speaker in edited.voices.speakers if _is_trusted(speaker)}
    turns = results.TURNS.among(edited.rows) or []
    names = owners(turns, edited.voices.turns, trusted)
    for own in recording.voiceprints.defer("vector"):
        if own.name != (name := names.get(own.voice, "") if own.is_of(turns) else ""):
            with transaction.atomic():
                unsettle(renamed := Voiceprint.objects.filter(id=own.id))
                renamed.update(name=name, due=F("due") + 1)
    match_due()


def _is_trusted(speaker: Speaker) -> bool:
    """A guess would spread through the archive, and a role such as "Caller" is nobody's name."""
    is_written = speaker.reason is not None and speaker.reason.clue in ("banner", "label")
    return (speaker.basis != "inferred" or is_written) and is_named(speaker.name) and not is_role(speaker.name)
