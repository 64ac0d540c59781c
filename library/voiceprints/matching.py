"""Compares voiceprints, and records for each the named voice that it is like.

Whatever may change that marks prints as due, in its own transaction. The comparing then needs no write lock, and a
process that dies leaves it to the next.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet
from numpy.typing import NDArray

from analysis.batching import batched
from analysis.speech.voice_matching import FAINT, SURE, Candidate, Verdict, judge
from analysis.timeline import Seconds
from library import results
from library.models import Recording, Voiceprint
from library.vector_storage import unpacked
from library.voiceprints.withdrawal import announce_offers

ROWS_A_BLOCK = 10_000  # are read at a time, which bounds the memory
PRINTS_A_BATCH = 200


class VoiceMatch(NamedTuple):
    """A name that a voice has in another recording."""

    voice: int
    name: str
    is_sure: bool  # otherwise the recording must also mention the name
    recording: str
    at: Seconds


class _Block(NamedTuple):
    keys: NDArray[np.int64]
    names: Sequence[str]
    recordings: NDArray[np.str_]


def matches(recording: Recording) -> list[VoiceMatch]:
    match_due(unannounced=recording.id)
    offered = recording.voiceprints.filter(like__name__gt="", rival=None).select_related("like").order_by("voice")
    turns = results.TURNS.of(recording) or []
    return [
        VoiceMatch(own.voice, own.like.name, own.similarity >= SURE, own.like.recording_id, own.like.at)
        for own in offered
        if own.like and own.is_of(turns)
    ]


def match_due(unannounced: str = "") -> None:
    """Judges the prints that are due, and the unnamed ones that are like a due print with a name."""
    prints = Voiceprint.objects.select_related("like").defer("like__vector")
    if not (due := {each.id: each for each in prints.filter(due__gt=0)}):
        return
    near: set[int] = set()
    for _, block, places, _ in _alike([each for each in due.values() if each.name], Voiceprint.objects.filter(name="")):
        near.update(block.keys[places].tolist())
    changed = list(_new_verdicts([*due.values(), *prints.in_bulk(near - due.keys()).values()]))
    for some in batched(changed, PRINTS_A_BATCH):
        _save(some, unannounced)
    with transaction.atomic():
        for each in due.values():
            Voiceprint.objects.filter(id=each.id, due=each.due).update(due=0)


def _new_verdicts(prints: Sequence[Voiceprint]) -> Iterator[tuple[Voiceprint, Verdict]]:
    candidates: dict[int, list[Candidate]] = {each.id: [] for each in prints}
    for own, block, places, similarities in _alike(prints, Voiceprint.objects.filter(name__gt="")):
        order = similarities.argsort()
        nearest = dict(zip(map(block.names.__getitem__, places[order].tolist()), order.tolist(), strict=True))
        candidates[own.id] += [
            Candidate(float(similarities[at]), name, int(block.keys[places[at]])) for name, at in nearest.items()
        ]
    for own in prints:
        settled = Candidate(own.similarity, own.like.name, own.like.id) if own.like else None
        verdict = judge(candidates[own.id], settled)
        if _keys(verdict) != (own.like_id, own.rival_id):
            yield own, verdict


def _keys(verdict: Verdict) -> tuple[int | None, ...]:
    return tuple(each.key if each else None for each in verdict)


def _save(verdicts: Sequence[tuple[Voiceprint, Verdict]], unannounced: str) -> None:
    """A verdict that rests on a print which has changed meanwhile is left for the next round."""
    sources = {each.key for _, verdict in verdicts for each in verdict if each}
    with transaction.atomic():
        now = dict(Voiceprint.objects.select_for_update().filter(id__in=sources).values_list("id", "name"))
        for own, verdict in verdicts:
            row, (like, rival) = Voiceprint.objects.filter(id=own.id), _keys(verdict)
            if all(now.get(each.key) == each.name for each in verdict if each):
                row.update(like=like, rival=rival, similarity=verdict.like.similarity if verdict.like else 0)
            else:
                row.update(due=F("due") + 1)
        replaced = {own.recording_id for own, _ in verdicts if own.like_id and not own.rival_id}
        offered = {own.recording_id for own, new in verdicts if new.like and not new.rival}
        announce_offers(replaced - {unannounced})
        announce_offers(offered - replaced - {unannounced}, urgent=False)


def _alike(
    prints: Sequence[Voiceprint], among: QuerySet[Voiceprint]
) -> Iterator[tuple[Voiceprint, _Block, NDArray[np.intp], NDArray[np.float32]]]:
    """Yields a print and a block, with the places and similarities of the other recordings' voices that are like it."""
    rows = among.values_list("id", "name", "recording", "vector").iterator(ROWS_A_BLOCK)
    for some in batched(rows, ROWS_A_BLOCK) if prints else ():
        keys, names, recordings, vectors = zip(*some, strict=True)
        block, others = _Block(np.array(keys), names, np.array(recordings)), unpacked(vectors).T
        for batch in batched(prints, PRINTS_A_BATCH):
            for own, similarities in zip(batch, unpacked([each.vector for each in batch]) @ others, strict=True):
                places = np.flatnonzero(similarities >= FAINT)
                if (places := places[block.recordings[places] != own.recording_id]).size:
                    yield own, block, places, similarities[places]
