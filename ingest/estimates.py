"""How long the work will take, and how far a backlog has come."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from analysis.media.info import MediaInfo
from ingest import jobs
from ingest.models import OPEN, Job, Phase

# Seconds of work for a second of media, and for a byte of text, on the two cores of benchmarks/ingest.py.
RECOGNISING = 0.055
ANALYSING = {"audio": 0.015, "video": 0.04}
PER_TEXT_BYTE = 4e-5
BYTES_PER_SECOND = {"audio": 1_000, "video": 15_000}  # words, index and keyframes
BYTES_PER_TEXT_BYTE = 30
State = Job.State


def seconds_for(phase: Phase, info: MediaInfo | None, size: int) -> float:
    if info is None:
        return size * PER_TEXT_BYTE if phase == Phase.REFINE else 0.0
    if phase == Phase.RECOGNISE:
        return info.duration * RECOGNISING if info.sound_track is not None else 0.0
    return info.duration * ANALYSING[info.kind] if phase == Phase.REFINE else 0.0


def bytes_for(info: MediaInfo | None, size: int) -> float:
    """Assumes that media needs a playable copy, which a remux makes as large as the original."""
    return size * BYTES_PER_TEXT_BYTE if info is None else size + info.duration * BYTES_PER_SECOND[info.kind]


def pace() -> float:
    """How much longer than estimated this archive's latest jobs took. Those with nothing to do say nothing."""
    latest = Job.objects.filter(state=State.DONE, estimate__gt=1, took__gt=2).order_by("-updated_at")[:30]
    estimated, took = (
        sum(column) for column in zip((10.0, 10.0), *latest.values_list("estimate", "took"), strict=True)
    )
    return took / estimated


@dataclass(frozen=True)
class Backlog:
    waiting: int  # files with work left
    searchable_soon: int  # of those, the files whose words are still to come
    failed: int
    done: int  # files with no work left
    seconds_left: float
    paused: bool
    running: list[Job]  # each with its `stage`, `share` and `seconds_left`


def backlog() -> Backlog:
    is_open = Q(state__in=OPEN)
    counts = Job.objects.aggregate(
        files=Count("original", distinct=True),
        waiting=Count("original", distinct=True, filter=is_open),
        soon=Count("original", distinct=True, filter=is_open & Q(phase__lt=Phase.REFINE)),
        failed=Count("original", distinct=True, filter=Q(state=State.FAILED)),
        unfinished=Count("original", distinct=True, filter=~Q(state=State.DONE)),
        queued=Sum("estimate", filter=is_open, default=0.0),
        recognising=Sum("estimate", filter=is_open & Q(phase=Phase.RECOGNISE), default=0.0),
    )
    running = list(Job.objects.filter(state=State.RUNNING).select_related("original").order_by("id"))
    begun = sum(job.estimate * job.share for job in running if job.phase == Phase.RECOGNISE)
    # A recording's analysis is queued only when its words are there.
    unqueued = counts["recognising"] * ANALYSING["video"] / RECOGNISING
    seconds = (counts["queued"] - begun + unqueued) * pace() / max(1, len({job.holder for job in running}))
    done = counts["files"] - counts["unfinished"]
    return Backlog(counts["waiting"], counts["soon"], counts["failed"], done, seconds, jobs.is_paused(), running)
