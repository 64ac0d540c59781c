"""Makes one recording of the files of one transcript that have no media, and of a video and its sound alone."""

from contextlib import suppress

from django.db.models import QuerySet

from analysis.captions.sidecars import is_written, namesakes_of, renditions_of
from analysis.captions.versions import Version, best_of
from analysis.documents.plain_text import UnreadableText
from ingest.intake.trust import has_words_to_compare
from ingest.queue.leases import Lease
from library import results
from library.models import Copy, Original, Recording
from library.removal import absorb

MAX_LENGTH_DIFFERENCE = 1.0  # seconds between a video and its sound alone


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
    # A text stays if people have worked on its words, or if it has words that the timed version lacks.
    lesser = [
        each.file
        for each in (version, *versions)
        if each is not best and (each.is_timed or not (each.file.has_anchored_work() or each.adds_to(best)))
    ]
    with lease.saving():
        for recording in lesser:
            absorb(recording, best.file)
    return best.file if lesser else None


def gather_renditions(media: Recording, lease: Lease) -> Recording | None:
    """Has a video take in its sound alone, once both are known to say the same. Returns the video, if it did."""
    for other in _recordings_beside(media.original):
        sound, video = sorted((media, other), key=lambda each: each.kind == Recording.Kind.VIDEO)
        if (sound.kind, video.kind) == (Recording.Kind.AUDIO, Recording.Kind.VIDEO) and _say_the_same(sound, video):
            with lease.saving():
                absorb(sound, video)
            return video
    return None


def _say_the_same(one: Recording, other: Recording) -> bool:
    first, second = (_version_of(each) if has_words_to_compare(each) else None for each in (one, other))
    if not (first and second and first.transcript.words and first.is_version_of(second)):
        return False
    lengths = [info.duration for each in (one, other) if (info := results.MEDIA.of(each))]
    return max(lengths) - min(lengths) <= MAX_LENGTH_DIFFERENCE


def _recordings_beside(file: Original) -> QuerySet[Recording]:
    paths = [copy.path for copy in file.copies.all()]
    if file.kind == Original.Kind.MEDIA:
        beside = [Copy.location_of(each) for path in paths for each in renditions_of(path)]
    else:
        beside = [Copy.location_of(each) for path in filter(is_written, paths) for each in namesakes_of(path)]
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
