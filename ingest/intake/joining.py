"""Makes one recording of several files, with all that people had added to the recording of any of them."""

from dataclasses import asdict

from django.db.models import QuerySet

from analysis.documents.metadata import Metadata, merge_metadata
from analysis.media.probe import probe
from analysis.timeline import Seconds
from ingest.intake.provenance import catalogued
from ingest.models import Job, Phase
from ingest.stage import source_of
from library.models import Alias, Original, Recording
from library.removal import absorb

_MAX_LENGTH_ERROR_SECONDS = 5.0  # of a long program stream, which is measured by soundings


def starts_of(files: list[Original]) -> dict[Original, Seconds]:
    """Returns where each later file that has a recording of its own starts in the whole. It reads the files."""
    alone = [(place, file) for place, file in enumerate(files) if place and _own_recordings(file).exists()]
    return {file: 0.0 if file.clip_uid else _start(files[:place], file) for place, file in alone}


def _own_recordings(file: Original) -> QuerySet[Recording]:
    return Recording.objects.filter(original__in=(file.pk, file.replaces_id))


def _start(before: list[Original], file: Original) -> Seconds:
    """Timestamps are exact where the clock runs on through the parts. Otherwise the length must do."""
    earlier = probe(source_of(before))
    by_clock = probe(source_of([file])).origin - earlier.origin
    runs_on = by_clock > earlier.duration / 2 and abs(by_clock - earlier.duration) < _MAX_LENGTH_ERROR_SECONDS
    return round(by_clock if runs_on else earlier.duration, 3)


def join(recording: Recording, files: list[Original], starts: dict[Original, Seconds]) -> None:
    """Call inside a transaction. All that was computed from fewer files is stale, and work on them stops."""
    lead = files[0]
    recording.aliases.update(part=None)
    for place, file in enumerate(files[1:], 1):
        for alone in _own_recordings(file):
            absorb(alone, recording, starts.get(file, 0.0))
        details = {"recording": recording, "original": file, "part": place}
        Alias.objects.update_or_create(id=file.recording_id, defaults=details)
        file.jobs.exclude(phase=Phase.READ).delete()
        file.jobs.update(state=Job.State.DONE, error="", again=False)  # It stays, to tell a watcher that it was read.
    lead.jobs.exclude(phase=Phase.READ).delete()
    recording.results.update(inputs="")
    if lead.clip_uid:  # Its tracks are numbered anew.
        lead.sound_track, lead.sound_mix = None, []
    lead.language = next((file.language for file in files if file.language), "")
    lead.save(update_fields=["sound_track", "sound_mix", "language"])


def inherit_details(lead: Original, others: list[Original]) -> None:
    """A catalogue may list any of the files."""
    lead.catalogued = asdict(merge_metadata(Metadata(**lead.catalogued), *map(catalogued, others)))
    lead.save(update_fields=["catalogued"])
