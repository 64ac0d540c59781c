"""The way of a recording. Commands and workers both come through `run`."""

import logging
from collections.abc import Callable
from contextlib import suppress

from django.db import DatabaseError

from ingest import describing, documents, entering, jobs, recognition, stages, written
from ingest.disk import DiskFull, check_room, is_full_disk
from ingest.estimates import seconds_for
from ingest.leases import Lease, LeaseLost
from ingest.models import Job, Phase
from ingest.work import Work, explained
from library import results
from library.models import Original, Recording
from library.publish import publish_if_outdated

log = logging.getLogger(__name__)
WAIT_FOR_ROOM = 20.0  # seconds
Failures = list[str]


def read(original: Original, lease: Lease) -> Failures:
    """All that takes only seconds. Captions and texts are searchable after this."""
    if original.kind != Original.Kind.MEDIA and (media := entering.media_beside(original)):
        for each in media:
            _then(lease, Phase.READ, each)
        return []
    if original.kind == Original.Kind.DOCUMENTS:
        skipped = documents.enter_documents(original, lease)
        _then(lease, Phase.REFINE, original)
        return skipped
    enter = entering.enter_media if original.kind == Original.Kind.MEDIA else entering.enter_captions
    work = Work(enter(original, lease), lease)
    if work.recording.has_media:
        written.adopt_sidecars(work.recording)
    work.attempt(stages.WRITTEN)
    if written.has_captions(work) or work.has(results.SPEECH):
        _make_searchable(work)
    else:
        publish_if_outdated(work.recording)
    _then(lease, Phase.RECOGNISE if work.recording.has_media else Phase.REFINE, original)
    return work.failures


def recognise(original: Original, lease: Lease) -> Failures:
    work = Work(original.recordings.get(), lease)
    work.run(stages.SPEECH)
    recognition.forget_pieces(work)
    _make_searchable(work)
    _then(lease, Phase.REFINE, original)
    return work.failures


def _make_searchable(work: Work) -> None:
    work.run(stages.TRANSCRIPT)
    if not work.has(results.SEGMENTS):
        work.attempt(stages.DRAFT_SEGMENTS)
    publish_if_outdated(work.recording)


def refine(original: Original, lease: Lease) -> Failures:
    failures = []
    for recording in original.recordings.exclude(kind=Recording.Kind.TEXT):
        work = Work(recording, lease)
        if recording.has_media:
            work.attempt(
                stages.PLAYABLE, stages.PICTURES if recording.kind == Recording.Kind.VIDEO else stages.WAVEFORM
            )
            lease.make_way()
        audible = recording.has_media and work.info.sound_track is not None
        work.attempt(
            *((stages.TURNS, stages.VOICES, stages.DELIVERY) if audible else (stages.VOICES,)), stages.SEGMENTS
        )
        publish_if_outdated(recording)
        failures += work.failures
    describing.refine_stories(original, lease)
    return failures


def write_abstracts(original: Original, lease: Lease) -> Failures:
    describing.write_abstracts(original, lease)
    return []


def _then(lease: Lease, phase: Phase, original: Original) -> None:
    recording = original.recordings.first()
    estimate = seconds_for(phase, results.MEDIA.of(recording) if recording else None, original.size)
    with lease.saving():
        lease.job.refresh_from_db(fields=["urgent"])
        jobs.enqueue(original, phase, lease.job.urgent, estimate)


_PHASES: dict[int, Callable[[Original, Lease], Failures]] = {
    Phase.READ: read,
    Phase.RECOGNISE: recognise,
    Phase.REFINE: refine,
    Phase.ABSTRACT: write_abstracts,
}


def run(lease: Lease) -> None:
    """Whatever goes wrong with one file ends up in its job, and never stops the others."""
    job = lease.job
    try:
        with lease.renewed():
            check_room()
            failures = _PHASES[job.phase](job.original, lease)
    except LeaseLost:
        return
    except KeyboardInterrupt:
        lease.end(Job.State.WAITING)
        raise
    except Exception as error:
        if is_full_disk(error):
            with suppress(DatabaseError):  # then the lease runs out, which queues the job just the same
                lease.end(Job.State.WAITING, str(DiskFull()), pause=WAIT_FOR_ROOM)
            raise DiskFull from error
        failures = [explained(error)]
    lease.end(Job.State.FAILED if failures else Job.State.DONE, "\n".join(dict.fromkeys(failures)))
    log.info("%s: %s", job, " ".join(failures) or "done")
