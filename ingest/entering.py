"""Makes the recordings of an original, with what is known about them."""

import hashlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

from analysis.captions.sidecars import media_of
from analysis.media.probe import probe
from analysis.text.documents import STORY_LIST_SUFFIXES, Document, read_documents
from analysis.text.manifests import metadata_for
from analysis.text.metadata import Metadata, from_name, from_tags, merged
from analysis.text.sentences import transcript_of
from ingest.leases import Lease
from ingest.work import path_of
from ingest.written import captions_of
from library import results
from library.digests import digest
from library.models import ID_LENGTH, Copy, Original, Recording, Tombstone
from library.publish import Publication, publish_if_outdated, write
from library.removal import absorb
from library.view import View

DOCUMENTS_A_COMMIT = 100
PROBE_VERSION = 1


def media_beside(original: Original) -> Recording | None:
    """The recording whose captions or script this is."""
    media = filter(None, (media_of(copy.path) for copy in original.copies.all()))
    return Recording.objects.filter(original__copies__location__in=[Copy.location_of(path) for path in media]).first()


def enter_media(original: Original, lease: Lease) -> Recording:
    stamp = digest(PROBE_VERSION, original.sound_track)
    recording = original.recordings.first()
    if recording is None or not recording.results.filter(name=results.MEDIA.name, stamp=stamp).exists():
        lease.begin("Looking at the file")
        info = probe(path_of(original), original.sound_track)
        with lease.saving():
            recording = _recording(original, info.kind)
            results.MEDIA.save(recording, info, stamp, info.problems)
    _describe(recording, from_tags(info_of.tags) if (info_of := results.MEDIA.of(recording)) else Metadata())
    return recording


def enter_captions(original: Original, lease: Lease) -> Recording:
    if not original.recordings.exists():
        captions_of(original)  # a file that cannot be read must leave no recording behind
    with lease.saving():
        recording = _recording(original, Recording.Kind.CAPTIONS)
    _describe(recording, Metadata())
    return recording


def _recording(original: Original, kind: str) -> Recording:
    details = {"original": original, "name": original.name, "kind": kind}
    recording, _ = Recording.objects.get_or_create(id=original.recording_id, defaults=details)
    for earlier in Recording.objects.filter(original=original.replaces) if original.replaces else []:
        absorb(earlier, recording)
    return recording


def _from_manifests(original: Original) -> Metadata:
    copies = original.copies.order_by("id")
    return merged(*(metadata_for(copy.path, Copy.path_of(copy.root)) for copy in copies if copy.is_intact()))


def _describe(recording: Recording, tagged: Metadata) -> None:
    listed = _from_manifests(recording.original)
    if listed == Metadata() and recording.results.filter(name=results.METADATA.name).exists():
        return  # a file that was moved away from its manifest keeps what that said
    metadata = merged(listed, from_name(recording.name), tagged)
    results.METADATA.save(recording, metadata, digest(metadata))


def enter_documents(original: Original, lease: Lease) -> list[str]:
    """Enters and publishes the stories of a text file. Returns the problems of those that had to be skipped."""
    lease.begin("Reading stories")
    problems: list[str] = []
    path, listed, read = path_of(original), _from_manifests(original), 0
    documents = read_documents(path, problems)
    while batch := list(islice(documents, DOCUMENTS_A_COMMIT)):
        _enter_batch(original, path, listed, batch, lease)
        read += sum(len(document.text) for document in batch)
        lease.progress(read / original.size)
    return problems


def _enter_batch(original: Original, path: Path, listed: Metadata, batch: list[Document], lease: Lease) -> None:
    by_id = {_id_of(document): document for document in batch}
    for deleted in Tombstone.objects.filter(id__in=by_id).values_list("id", flat=True):
        del by_id[deleted]
    known = Recording.objects.in_bulk(list(by_id))
    many = path.suffix.lower() in STORY_LIST_SUFFIXES
    new, rows, changes = [], [], []
    for recording_id, document in by_id.items():
        own = replace(document.metadata, title=document.title)
        metadata = merged(*((own, replace(listed, title="")) if many else (listed, own, from_name(original.name))))
        if recording := known.get(recording_id):
            results.METADATA.save(recording, metadata, digest(metadata))
            publish_if_outdated(recording)
            continue
        recording = Recording(
            id=recording_id, original=original, name=original.name, kind=Recording.Kind.TEXT, given_ref=document.id
        )
        own_rows = [
            results.METADATA.row(recording, metadata, digest(metadata)),
            results.TRANSCRIPT.row(recording, transcript_of(document.text, original.language or metadata.language)),
        ]
        changes.append(Publication(View(recording, own_rows, edits=[]), [], []))
        new.append(recording)
        rows += own_rows
    with lease.saving():
        Recording.objects.bulk_create(new)
        results.save_rows(rows)
        write(changes)
        if original.replaces:
            _supersede(original, original.replaces, list(known), new, many)


def _supersede(original: Original, before: Original, unchanged: list[str], new: list[Recording], many: bool) -> None:
    """A story that was saved again with other words replaces its earlier state, unless people have worked on that."""
    before.recordings.filter(id__in=unchanged).update(original=original)
    for recording in new:
        if recording.given_ref or not many:
            for earlier in before.recordings.filter(given_ref=recording.given_ref, edits=None, notes=None, clips=None):
                absorb(earlier, recording)


def _id_of(document: Document) -> str:
    """The same story is the same recording, whichever file it comes in."""
    content = "\0".join((document.id, document.title, document.text))
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:ID_LENGTH]
