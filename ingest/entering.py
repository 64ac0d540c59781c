"""Makes the recording of a media or caption file, with what is known about it."""

from analysis.captions.sidecars import media_of
from analysis.media.probe import probe
from analysis.text.metadata import Metadata, from_name, from_tags, merged
from ingest.leases import Lease
from ingest.provenance import catalogued, forget_unrelated_predecessor, with_earlier
from ingest.work import path_of
from ingest.written import captions_of
from library import results
from library.digests import digest
from library.models import Copy, Original, Recording
from library.removal import absorb

PROBE_VERSION = 1


def media_beside(original: Original) -> list[Original]:
    """Returns the media whose captions or script this is now. A place that the file has left does not count."""
    media = filter(None, (media_of(copy.path) for copy in original.copies.all() if copy.is_intact()))
    entered = Original.objects.filter(recordings__isnull=False)
    return list(entered.filter(copies__location__in=[Copy.location_of(path) for path in media]).distinct())


def enter_media(original: Original, lease: Lease) -> Recording:
    stamp = digest(PROBE_VERSION, original.sound_track)
    recording = original.recordings.first()
    if recording is None or not recording.results.filter(name=results.MEDIA.name, stamp=stamp).exists():
        lease.begin("Looking at the file")
        info = probe(path_of(original), original.sound_track)
        with lease.saving():
            recording = _recording(original, info.kind)
            results.MEDIA.save(recording, info, stamp, info.problems)
    _describe(recording, original, from_tags(info_of.tags) if (info_of := results.MEDIA.of(recording)) else Metadata())
    return recording


def enter_captions(original: Original, lease: Lease) -> Recording:
    if not original.recordings.exists():
        captions = captions_of(original)  # a file that cannot be read must leave no recording behind
        forget_unrelated_predecessor(original, captions)
    with lease.saving():
        recording = _recording(original, Recording.Kind.CAPTIONS)
    _describe(recording, original, Metadata())
    return recording


def _recording(original: Original, kind: str) -> Recording:
    details = {"original": original, "name": original.name, "kind": kind}
    recording, _ = Recording.objects.get_or_create(id=original.recording_id, defaults=details)
    for earlier in Recording.objects.filter(original=original.replaces) if original.replaces else []:
        absorb(earlier, recording)
    return recording


def _describe(recording: Recording, original: Original, tagged: Metadata) -> None:
    metadata = with_earlier(merged(catalogued(original), from_name(original.name), tagged), recording)
    results.METADATA.save(recording, metadata, digest(metadata))
