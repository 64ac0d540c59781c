"""Makes one recording of the files of one transcript, where they have no media."""

from contextlib import suppress

from django.db.models import QuerySet

from analysis.captions.sidecars import is_written, namesakes_of
from analysis.captions.versions import Version, best_of
from analysis.documents.plain_text import UnreadableText
from ingest.queue.leases import Lease
from library import results
from library.models import Copy, Original, Recording
from library.removal import absorb


def is_lesser_version(file: Original) -> bool:
    """Says whether the file has joined the recording of a better one beside it."""
    return not file.recordings.exists() and _recordings_beside(file).filter(aliases__original=file).exists()


def gather_versions(file: Original, lease: Lease) -> Recording | None:
    """Has the best version's recording take in the others. Returns that recording, if it took any."""
    others = list(_recordings_beside(file))
    own = file.recordings.first() if others else None
    if not (own and (version := _version_of(own))):
        return None
    versions = [each for each in map(_version_of, others) if each and each.is_version_of(version)]
    best = best_of([version, *versions])
    # A text stays if people have worked on it, or if it has words that the timed version lacks.
    lesser = [
        each.file
        for each in (version, *versions)
        if each is not best and (each.is_timed or not (each.file.has_contributions() or each.adds_to(best)))
    ]
    with lease.saving():
        for recording in lesser:
            absorb(recording, best.file)
    return best.file if lesser else None


def _recordings_beside(file: Original) -> QuerySet[Recording]:
    written = [copy.path for copy in file.copies.all() if is_written(copy.path)]
    beside = [Copy.location_of(each) for path in written for each in namesakes_of(path)]
    return Recording.objects.filter(original__copies__location__in=beside).exclude(original=file).distinct()


def _version_of(recording: Recording) -> Version[Recording] | None:
    from analysis.captions.read import read_script

    path, transcript = recording.original.path(), results.TRANSCRIPT.of(recording)
    if not (path and transcript) or recording.original.recordings.count() > 1:  # a part is no version of a whole
        return None
    if not recording.timed:  # as a story, it has its speakers' labels among its words, and its first line as a title
        with suppress(UnreadableText):
            transcript = read_script(path)
    return Version(recording, transcript, path.stat().st_mtime, recording.original.size)
