"""How long the work will take and how much disk it needs."""

from analysis.media.info import MediaInfo
from ingest.models import Job, Phase

# Seconds of work for a second of media, and for a byte of text, on the two cores of benchmarks/ingest.py.
RECOGNISING = 0.047
ANALYSING = {"audio": 0.015, "video": 0.035}
PER_TEXT_BYTE = {Phase.READ: 1e-5, Phase.REFINE: 4e-5}
BYTES_PER_SECOND = {"audio": 1_000, "video": 15_000}  # words, index and keyframes
BYTES_PER_TEXT_BYTE = 30


def seconds_for(phase: Phase, info: MediaInfo | None, size: int) -> float:
    if info is None:
        return size * PER_TEXT_BYTE.get(phase, 0.0)
    if phase == Phase.RECOGNISE:
        return info.duration * RECOGNISING if info.sound_track is not None else 0.0
    return info.duration * ANALYSING[info.kind] if phase == Phase.REFINE else 0.0


def bytes_for(info: MediaInfo | None, size: int) -> float:
    """Assumes that media needs a playable copy, which a remux makes as large as the original."""
    return size * BYTES_PER_TEXT_BYTE if info is None else size + info.duration * BYTES_PER_SECOND[info.kind]


def pace() -> float:
    """How much longer than estimated this archive's latest jobs took. Those with nothing to do say nothing."""
    latest = Job.objects.filter(state=Job.State.DONE, estimate__gt=1, took__gt=2).order_by("-updated_at")[:30]
    estimated, took = (
        sum(column) for column in zip((10.0, 10.0), *latest.values_list("estimate", "took"), strict=True)
    )
    return took / estimated
