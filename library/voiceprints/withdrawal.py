"""Deletes voiceprints, and withdraws the offers that rested on them."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q, QuerySet

from library import results
from library.models import Recording, RecordingResult, Voiceprint
from library.signals import voice_offers_changed


def forget(recordings: QuerySet[Recording]) -> None:
    """Call this inside a transaction."""
    prints = Voiceprint.objects.filter(recording__in=recordings)
    unsettle(prints)
    prints.delete()


def forget_all() -> None:
    """Leaves the archive as if no print had ever been made, once the jobs that this queues, or an upgrade, have run."""
    if Voiceprint.objects.exists():
        with transaction.atomic():
            offered = Voiceprint.objects.filter(like__isnull=False, rival=None).values_list("recording", flat=True)
            announce_offers(offered)
            RecordingResult.objects.filter(name=results.VOICES.name, recording__in=offered).update(recipe="")
            RecordingResult.objects.filter(name=results.VOICEPRINTS.name).delete()
            Voiceprint.objects.only("id").delete()


def unsettle(sources: QuerySet[Voiceprint]) -> None:
    """Has the prints judged again whose verdict rests on these, which are losing their names."""
    resting = Voiceprint.objects.filter(Q(like__in=sources) | Q(rival__in=sources))
    announce_offers(resting.values_list("recording", flat=True))
    resting.update(due=F("due") + 1)


def announce_offers(recording_ids: Iterable[str], urgent: bool = True) -> None:
    """It is urgent when a name that is shown may be wrong."""
    for recording in Recording.objects.select_related("original").in_bulk(set(recording_ids)).values():
        voice_offers_changed.send(Voiceprint, recording=recording, urgent=urgent)
