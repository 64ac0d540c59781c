"""Decides whether captions or a script are part of a media file's recording, or a recording of their own.

A name alone proves nothing, so a file joins media for good only once it is seen to match the speech. Until that is
recognised, captions that nobody has worked on are used on trust, and are given back if they turn out not to match.
"""

from collections.abc import Callable
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet

from analysis.captions.sidecars import is_written, media_of, possible_sidecars_of, sidecars_of
from analysis.documents.metadata import Metadata, merge_metadata
from ingest.intake.trust import has_words_to_compare
from ingest.models import Job, Phase
from ingest.queue import jobs
from ingest.stage import MEDIA_KINDS
from library import results
from library.models import Alias, Copy, Edit, Original, Recording
from library.removal import absorb, trash_uploads
from library.results import Match

MAX_NAMESAKES = 5  # earlier uploads that are tried, since a daily programme may always come under one name


def media_beside(original: Original) -> list[Recording]:
    """Returns the recordings whose captions or script this may be. A place that the file has left does not count."""
    copies = [copy for copy in original.copies.all() if copy.is_intact()]
    if not any(map(_is_written, copies)):
        return []
    beside = [Copy.location_of(path) for copy in copies for path in media_of(copy.path)]
    namesakes = _uploaded_namesakes(original).filter(kind=Original.Kind.MEDIA)[:MAX_NAMESAKES]
    near = Q(original__copies__location__in=beside) | Q(original__in=list(namesakes))
    return list(Recording.objects.filter(near).distinct())


def _is_written(copy: Copy) -> bool:
    return copy.original.kind == Original.Kind.CAPTIONS or is_written(copy.path)


def _uploaded_namesakes(original: Original) -> QuerySet[Original]:
    """Returns the uploads whose names begin alike, the latest first. Those sent apart may lie in other folders."""
    family = Q(pk__in=[])
    for copy in original.copies.all():
        if copy.uploaded:
            family |= Q(location__startswith=f"{Path(copy.location).parent.parent}/")
    return Original.objects.filter(copies__in=Copy.objects.filter(family)).distinct().order_by("-added_at")


def _beside(media: Recording, find: Callable[[Path], list[Path]] = sidecars_of) -> list[Original]:
    """Returns the files next to any copy of the media, the likeliest transcript first."""
    places = [Copy.location_of(path) for copy in media.original.copies.all() for path in find(copy.path)]
    copies = Copy.objects.select_related("original").in_bulk(places, field_name="location")
    return [copies[place].original for place in places if place in copies and copies[place].is_intact()]


def candidates(media: Recording) -> list[Original]:
    """Returns the files that may be its captions or script, except those that a person took off it."""
    loose = _uploaded_namesakes(media.original).exclude(kind=Original.Kind.MEDIA).filter(aliases=None)[:MAX_NAMESAKES]
    written = [each for each in loose if any(map(_is_written, each.copies.all()))]
    joined_before = [alias.original for alias in media.sidecars()]
    return _unrejected(media, [*_beside(media), *joined_before, *written, *loosely_named(media)])


def loosely_named(media: Recording) -> list[Original]:
    """Returns the files beside it whose names only begin with its own."""
    return _beside(media, possible_sidecars_of)


def joined(media: Recording) -> list[Original]:
    """Returns its captions and scripts. The same captions may lie beside two recordings, and then serve both."""
    beside = [each for each in _beside(media) if each.aliases.filter(recording__kind__in=MEDIA_KINDS).exists()]
    return _unrejected(media, [*beside, *(alias.original for alias in media.sidecars())])


def _unrejected(media: Recording, files: list[Original]) -> list[Original]:
    rejected = set(media.original.tombstones.values_list("id", flat=True))
    return [each for each in dict.fromkeys(files) if each.recording_id not in rejected]


def belongs(file: Original, media: Recording) -> bool | None:
    """Returns None while the file has yet to be compared with speech that is known already."""
    match = (results.MATCHES.of(media) or {}).get(file.checksum)
    if match in (Match.SAME, Match.OTHER, Match.PART):
        return match == Match.SAME
    if media.sidecars().filter(original=file).exists():
        return True
    if match is None and (replaces_joined(file, media) or has_words_to_compare(media)):
        return None
    has_work = any(each.has_contributions() for each in file.recordings.all())
    is_near = file in _beside(media) or replaces_joined(file, media)
    return file.kind == Original.Kind.CAPTIONS and is_near and not has_work


def replaces_joined(file: Original, media: Recording) -> bool:
    return file.replaces_id is not None and media.sidecars().filter(original=file.replaces_id).exists()


def pair(media: Recording) -> bool:
    """Joins the files that belong to the media, and has the others stand alone. Says whether its files changed."""
    before = joined(media)
    for file in candidates(media):
        if is_joined := belongs(file, media):
            _join(file, media)
        elif is_joined is not None:
            _part(file, media)
    return joined(media) != before


def _join(file: Original, media: Recording) -> None:
    with transaction.atomic():
        for alone in file.recordings.all():
            # A text that people have worked on stays, since a script has words that were never said.
            if alone.timed or not alone.has_contributions():
                absorb(alone, media)
        is_revision = file.replaces and media.aliases.filter(original=file.replaces).update(original=file)
        Alias.objects.get_or_create(id=file.recording_id, defaults={"recording": media, "original": file})
    if file.replaces and is_revision:
        trash_uploads(file.replaces)


def forget_details(file: Original, media: Recording) -> None:
    """Earlier details usually stand where later sources are silent, but these were another programme's."""
    from analysis.captions.read import stated_details

    if not (path := file.path()) or Metadata() != merge_metadata(stated_details(path), Metadata(**file.catalogued)):
        media.results.filter(name=results.METADATA.name).delete()


def _part(file: Original, media: Recording) -> None:
    with transaction.atomic():
        aliases = media.aliases.filter(original=file)
        if aliases.exists() and file.kind == Original.Kind.CAPTIONS:
            details = {"original": file, "name": file.name, "kind": Recording.Kind.CAPTIONS}
            alone, _ = Recording.objects.get_or_create(id=file.recording_id, defaults=details)
            aliases.exclude(id=alone.id).update(recording=alone)
            if not media.sidecars().exclude(original=file).filter(original__kind=Original.Kind.CAPTIONS).exists():
                # What was added on the times of unaligned captions was added to their words.
                for made in (media.edits.exclude(kind=Edit.Kind.METADATA), media.notes, media.clips):
                    made.filter(approximate=True).update(recording=alone)
                Recording.objects.filter(id=media.id).update(published="")
        if was_joined := aliases.delete()[0]:
            forget_details(file, media)
        has_failed = file.jobs.filter(phase=Phase.READ, state=Job.State.FAILED).exists()
        if was_joined or not (file.is_in_use() or file.deleted or has_failed):
            jobs.enqueue(file, Phase.READ)
