"""Makes the recording of a media or caption file, and joins captions to their media."""

from analysis.captions.sidecars import media_of, sidecars_of
from ingest.intake.provenance import forget_unrelated_predecessor
from ingest.intake.registration import register
from ingest.queue.leases import Lease
from ingest.stages.captions import captions_of, has_content
from ingest.stages.media import probed
from library.models import Alias, Copy, Original, Recording
from library.removal import absorb


def media_beside(original: Original) -> list[Original]:
    """Returns the media whose captions or script this is now. A place that the file has left does not count."""
    media = filter(None, (media_of(copy.path) for copy in original.copies.all() if copy.is_intact()))
    entered = Original.objects.filter(recordings__isnull=False)
    return list(entered.filter(copies__location__in=[Copy.location_of(path) for path in media]).distinct())


def enter_recording(original: Original, lease: Lease) -> None:
    """A file that cannot be read leaves no recording behind."""
    kind = original.recordings.values_list("kind", flat=True).first()
    if kind is None and original.kind == Original.Kind.MEDIA:
        lease.begin("Looking at the file")
        kind = probed(original, original.sound_track).kind
    elif kind is None:
        forget_unrelated_predecessor(original, captions_of(original))
    details = {"original": original, "name": original.name, "kind": kind or Recording.Kind.CAPTIONS}
    with lease.saving():
        recording, _ = Recording.objects.get_or_create(id=original.recording_id, defaults=details)
        for earlier in Recording.objects.filter(original=original.replaces) if original.replaces else []:
            absorb(earlier, recording)
    if recording.has_media:
        _adopt_sidecars(recording)


def _adopt_sidecars(recording: Recording) -> None:
    """Captions and scripts beside the media belong to it, even those that arrived first and stood alone."""
    beside = [(path, copy) for copy in recording.original.copies.all() for path in sidecars_of(copy.path)]
    for sidecar in (register(path, Copy.path_of(copy.root)).original for path, copy in beside if has_content(path)):
        if recording.original.tombstones.filter(id=sidecar.recording_id).exists():
            continue
        for alone in sidecar.recordings.all():
            # A text's notes are anchored in characters, which mean nothing on a clock, so an annotated one stays.
            if alone.timed or not (alone.edits.exists() or alone.notes.exists() or alone.clips.exists()):
                absorb(alone, recording)
        if sidecar.replaces:
            recording.aliases.filter(original=sidecar.replaces).update(original=sidecar)
        Alias.objects.get_or_create(id=sidecar.recording_id, defaults={"recording": recording, "original": sidecar})
