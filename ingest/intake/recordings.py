"""Makes the recording of a media or caption file."""

import os

from analysis.captions.formats import is_captions
from analysis.captions.sidecars import sidecars_of
from ingest.intake import pairing
from ingest.intake.provenance import forget_unrelated_predecessor, supersedes
from ingest.intake.registration import register
from ingest.queue.leases import Lease
from ingest.stages.captions import captions_of
from ingest.stages.media import probed
from library.models import Copy, Original, Recording
from library.removal import absorb


def enter_recording(original: Original, lease: Lease) -> None:
    """A file that cannot be read leaves no recording behind."""
    is_media, as_text = original.kind == Original.Kind.MEDIA, original.recordings.filter(kind=Recording.Kind.TEXT)
    kind = original.recordings.exclude(kind=Recording.Kind.TEXT).values_list("kind", flat=True).first()
    if kind is None and is_media:
        lease.begin("Looking at the file")
        kind = probed(original, original.sound_track).kind
    elif kind is None:
        forget_unrelated_predecessor(original, captions_of(original))
    versions = Recording.objects.filter(original=original.replaces_id)
    superseded = [each for each in versions if is_media or supersedes(captions_of(original), each)]
    details = {"original": original, "name": original.name, "kind": kind or Recording.Kind.CAPTIONS}
    with lease.saving():
        recording, _ = Recording.objects.get_or_create(id=original.recording_id, defaults=details)
        for earlier in (*superseded, *as_text):
            absorb(earlier, recording)
    if is_media:
        _register_sidecars(original)
        pairing.pair(recording)


def becomes_captions(original: Original) -> bool:
    """A timed transcript that an earlier version took for an article is read anew, unless people have worked on it."""
    if original.kind != Original.Kind.DOCUMENTS or not (path := original.path()) or not is_captions(path):
        return False
    if any(each.has_contributions() for each in original.recordings.all()):
        return False
    original.kind = Original.Kind.CAPTIONS
    original.save(update_fields=["kind"])
    return True


def _register_sidecars(media: Original) -> None:
    """Naming a media file is enough to take in the captions and scripts beside it."""
    for copy in media.copies.all():
        for path in sidecars_of(copy.path):
            if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size > 0:
                register(path, Copy.path_of(copy.root))
