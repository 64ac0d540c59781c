"""Makes a recording of each story in a text file."""

import hashlib
from dataclasses import replace
from itertools import islice

from analysis.text.documents import STORY_LIST_SUFFIXES, Document, read_documents
from analysis.text.metadata import Metadata, from_name, merged
from analysis.text.sentences import transcript_of
from ingest.leases import Lease
from ingest.provenance import catalogued, forget_unrelated_predecessor, is_version_of, with_earlier
from ingest.work import path_of
from library import results
from library.digests import digest
from library.models import ID_LENGTH, Original, Recording, Tombstone
from library.publish import Publication, publish_if_outdated, write
from library.removal import absorb
from library.view import View

DOCUMENTS_A_COMMIT = 100


def enter_documents(original: Original, lease: Lease) -> list[str]:
    """Enters and publishes the stories of a text file. Returns the problems of those that had to be skipped."""
    lease.begin("Reading stories")
    problems: list[str] = []
    path, read = path_of(original), 0
    documents, many = read_documents(path, problems), path.suffix.lower() in STORY_LIST_SUFFIXES
    while batch := list(islice(documents, DOCUMENTS_A_COMMIT)):
        if not many:
            forget_unrelated_predecessor(original, transcript_of(batch[0].text))
        _enter_batch(original, many, catalogued(original), batch, lease)
        read += sum(len(document.text) for document in batch)
        lease.progress(read / original.size)
    return problems


def _enter_batch(original: Original, many: bool, listed: Metadata, batch: list[Document], lease: Lease) -> None:
    by_id = {_id_of(document): document for document in batch}
    for deleted in Tombstone.objects.filter(id__in=by_id).values_list("id", flat=True):
        del by_id[deleted]
    known = Recording.objects.in_bulk(list(by_id))
    new, rows, changes = [], [], []
    for recording_id, document in by_id.items():
        own = replace(document.metadata, title=document.title)
        metadata = merged(*((own, replace(listed, title="")) if many else (listed, own, from_name(original.name))))
        if recording := known.get(recording_id):
            metadata = metadata if many else with_earlier(metadata, recording)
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
    """A story that was revised replaces its earlier state, unless people have worked on that. Ids may be reused."""
    before.recordings.filter(id__in=unchanged).update(original=original)
    for recording in new:
        if recording.given_ref or not many:
            for earlier in before.recordings.filter(given_ref=recording.given_ref, edits=None, notes=None, clips=None):
                if is_version_of(earlier, View(recording).computed.transcript):
                    absorb(earlier, recording)


def _id_of(document: Document) -> str:
    """The same story is the same recording, whichever file it comes in."""
    content = "\0".join((document.id, document.title, document.text))
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:ID_LENGTH]
