"""Finds what is wrong with an archive, and repairs what can be rebuilt."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from django.db import connection

from analysis.timeline import Progress
from ingest.intake.files import checksum_of
from ingest.models import Phase
from ingest.pipeline import STAGES
from ingest.queue import jobs
from ingest.stage import RecordingStage
from library import results
from library.models import Copy, Original, Recording, RecordingResult, Story
from library.publish import publish
from search import indexer


class Finding(NamedTuple):
    text: str
    repairable: bool = False
    rebuilding: str = ""  # the checksum of the original whose jobs will repair it


def find_problems(repair: bool, progress: Progress) -> Iterator[Finding]:
    if damage := list(_database()):
        yield from damage
        return  # a repair would make the index and the files agree with the damage
    originals = list(Original.objects.filter(deleted=False).prefetch_related("copies"))
    total, done = sum(original.size for original in originals), 0
    for original in originals:
        yield from _copies(original, repair)
        done += original.size
        progress(done / total)
    for stage in STAGES:
        if isinstance(stage, RecordingStage) and stage.files:
            yield from _derived_files(stage, repair)
    yield from _stories(repair)
    if repair:
        indexer.drain(wait=True)
    yield from (Finding(problem, repairable=True) for problem in indexer.check(repair))


def _database() -> Iterator[Finding]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA integrity_check(1)")
            if (verdict := cursor.fetchone()[0]) != "ok":
                yield Finding(f"The database is damaged ({' '.join(verdict.split())}). Restore a backup.")


def _copies(original: Original, repair: bool) -> Iterator[Finding]:
    good, faults = False, []
    for copy in original.copies.all():
        try:
            same = checksum_of(copy.path) == original.checksum
        except OSError as error:
            faults.append(f"{copy.path} is missing or cannot be read ({error.strerror}).")
            continue
        good |= same
        if not same:
            yield Finding(f"{copy.path} has changed since it was taken in.")
        if repair:  # a changed file must no longer be played under the old transcript, and one merely touched may be
            Copy.objects.filter(id=copy.id).update(modified_ns=copy.path.stat().st_mtime_ns if same else 0)
    if not good and original.is_in_use():
        superseded = Original.objects.filter(replaces=original).exists()
        overwritten = [] if original.copies.all() or superseded else [f"{original.name} has been overwritten."]
        remedy = "Ingest it from its new place, or delete its recording."
        yield from (Finding(f"{fault} {remedy}") for fault in faults + overwritten)


def _derived_files(stage: RecordingStage, repair: bool) -> Iterator[Finding]:
    rows = RecordingResult.objects.filter(name=stage.result.name, recording__kind__in=stage.kinds)
    for row_id in list(rows.values_list("id", flat=True)):
        row = rows.select_related("recording__original").filter(id=row_id).first()
        if row and not _has_its_files(stage, row):
            original = row.recording.original
            online = original.source() is not None
            if repair and online:
                rows.filter(id=row_id).update(inputs="")
                jobs.enqueue(original, Phase.REFINE)
            yield Finding(f"{row.recording.name}: files of its {stage.subject} are missing.", online, original.pk)


def _has_its_files(stage: RecordingStage, row: RecordingResult) -> bool:
    assert stage.files
    try:
        return all(map(_is_there, stage.files(row.recording.folder, stage.result.decoded(row))))
    except (OSError, EOFError, ValueError, BadZipFile):  # the file that lists the others is damaged
        return False


def _is_there(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _stories(repair: bool) -> Iterator[Finding]:
    hollow = Story.objects.filter(paragraphs=None)
    empty = Recording.objects.filter(stories=None, results__name=results.TRANSCRIPT.name).exclude(published="")
    for recording in {*empty, *Recording.objects.filter(id__in=hollow.values("recording"))}:
        if repair:
            hollow.filter(recording=recording).update(hashes={}, fingerprint="")
            publish(recording)
            jobs.enqueue(recording.original, Phase.REFINE)
        yield Finding(f"{recording.name}: stories are missing.", True, recording.original_id)
