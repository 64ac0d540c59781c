"""What a file brings with it from before: its rows in manifests, and the version that it replaces."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import quote

from django.db.models import QuerySet

from analysis.captions.versions import phrases_of
from analysis.documents.manifests import described_names, metadata_for
from analysis.documents.metadata import Metadata, column_of, merge_metadata
from analysis.timeline import Transcript
from library import results
from library.edited import EditedRecording
from library.inventory import stated
from library.models import DETAILS, Copy, Original, Recording

SHARED_PHRASES = 0.4  # of three words, between two versions of one programme or text
MIN_KEPT = 0.5  # the share of a file's words that a new version must have, to take its place


def catalogued(original: Original) -> Metadata:
    """Returns what manifests say of it and, where they are silent, what they once said: it may have been moved."""
    copies = original.copies.order_by("id")
    now = merge_metadata(
        *(stated(metadata_for(copy.path, Copy.path_of(copy.root))) for copy in copies if copy.is_intact())
    )
    before = Metadata(**original.catalogued)
    # A cell that could not be read as a detail is kept as an extra field, until the manifest gives that detail.
    mended = {column_of(name, before.extra) for name in (*DETAILS, "language") if getattr(now, name)}
    known = merge_metadata(
        now, replace(before, extra={key: value for key, value in before.extra.items() if key not in mended})
    )
    if known != before:
        original.catalogued = asdict(known)
        original.save(update_fields=["catalogued"])
    return known


def copies_described_by(manifest: Path) -> QuerySet[Copy]:
    start = quote(os.fsencode(described_names(manifest)), safe=" ")
    return Copy.objects.filter(location__startswith=f"{Copy.location_of(manifest.parent)}/{start}")


def written_files(recording: Recording) -> list[Original]:
    """Returns the files of its transcript: its own, if it has no media, and those that have joined it."""
    joined = recording.aliases.exclude(original__kind=Original.Kind.MEDIA).select_related("original").order_by("id")
    own = [] if recording.has_media else [recording.original]
    return list(dict.fromkeys([*own, *(alias.original for alias in joined if alias.original.copies.exists())]))


def from_transcripts(recording: Recording) -> Metadata:
    """Returns what manifests say of its transcripts, and then what their own headers do."""
    from analysis.captions.read import stated_details

    files = written_files(recording)
    headers = [stated_details(path) for file in files if (path := file.path())]
    if len(headers) < len(files):  # what an offline file said still holds
        headers.append(results.METADATA.of(recording) or Metadata())
    found = merge_metadata(*map(catalogued, files), *headers)
    # Subtitles may be a translation, and their language must not steer the recogniser.
    return replace(found, language="") if recording.has_media else found


def forget_unrelated_predecessor(original: Original, transcript: Transcript) -> None:
    """Another programme or text under an old file's name is no new version of it, and must not take its edits."""
    earlier = Recording.objects.filter(original=original.replaces).first() if original.replaces else None
    if earlier and not is_version_of(earlier, transcript):
        original.replaces, original.catalogued = None, {}
        original.save(update_fields=["replaces", "catalogued"])


def is_version_of(earlier: Recording, transcript: Transcript) -> bool:
    old, new = phrases_of(EditedRecording(earlier).computed_transcript), phrases_of(transcript)
    return len(old & new) >= SHARED_PHRASES * min(len(old), len(new))


def is_cut_short(earlier: Transcript, later: Transcript) -> bool:
    """A copy or a save that broke off must not replace the whole."""
    return len(later.words) < MIN_KEPT * len(earlier.words)


def supersedes(later: Transcript, earlier: Recording) -> bool:
    return is_version_of(earlier, later) and not is_cut_short(EditedRecording(earlier).computed_transcript, later)


def with_earlier(metadata: Metadata, recording: Recording) -> Metadata:
    """A new name that says less than the old one takes nothing away."""
    return merge_metadata(metadata, replace(results.METADATA.of(recording) or Metadata(), extra={}))
