"""Says when a moment of a recording went on air, alike on pages, in tables and in JSON."""

from analysis.documents.broadcast_clock import BroadcastClock
from analysis.timeline import Seconds
from library.models import Recording


def day_and_time(recording: Recording, at: Seconds) -> tuple[str, str]:
    """Returns the ISO date as far as it is known, and a time such as `17:38` or `17:38 EST`, or an empty string."""
    return read_clock(recording.clock, at)


def read_clock(clock: BroadcastClock, at: Seconds) -> tuple[str, str]:
    if not clock.tells_time:
        return clock.date, ""
    reading = clock.reading(at)
    return reading.date().isoformat(), f"{reading:%H:%M} {clock.zone_name(at)}".strip()
