"""The stages that bring in captions and scripts, and join them to the speech."""

import os
from functools import lru_cache
from pathlib import Path

from analysis.captions.sidecars import SCRIPT_SUFFIX, sidecars_of
from analysis.errors import NewsreelError
from analysis.media.timecode import Timecode
from analysis.timeline import Origin, Transcript
from ingest.files import checksum_of
from ingest.intake import register
from ingest.work import Work, path_of
from library import results
from library.models import ID_LENGTH, Alias, Copy, Original, Recording
from library.removal import absorb


def _has_content(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and path.stat().st_size > 0


def _sidecars(work: Work) -> dict[str, Path]:
    """By checksum: those beside any copy of the media, and those that once were and are still somewhere."""
    beside = [path for copy in work.recording.original.copies.all() for path in sidecars_of(copy.path)]
    known = [alias.original.path() for alias in work.recording.sidecars()]
    found = {checksum_of(path): path for path in (*beside, *known) if path and _has_content(path)}
    rejected = set(work.recording.original.tombstones.values_list("id", flat=True))
    return {checksum: path for checksum, path in found.items() if checksum[:ID_LENGTH] not in rejected}


def checksums(work: Work) -> object:
    if not work.recording.has_media:
        return None
    if found := _sidecars(work):
        return sorted(found)
    # Captions that have gone offline stay in use.
    gone = work.recording.sidecars()
    return sorted(set(gone.values_list("original_id", flat=True)))


@lru_cache(maxsize=1)
def captions_of(original: Original) -> Transcript:
    """Kept from the check on arrival for the stage that follows it."""
    from analysis.captions.read import read_captions

    return read_captions(path_of(original))


def read(work: Work) -> list[Transcript]:
    from analysis.captions.embedded import embedded_captions
    from analysis.captions.read import fitted, read_captions, read_script

    if not work.recording.has_media:
        return [captions_of(work.recording.original)]
    found, info = [], work.info
    for path in _sidecars(work).values():
        try:
            found.append(read_script(path) if path.suffix.lower() == SCRIPT_SUFFIX else read_captions(path))
        except NewsreelError as error:
            work.notices.append(str(error))
    found += [embedded_captions(work.path, info) or Transcript()]
    timecode = Timecode.of(info)
    tape_start = timecode.first_frame / timecode.rate
    return [fitted(each, info.duration, tape_start) if _is_timed(each) else each for each in found if each.words]


def _is_timed(written: Transcript) -> bool:
    return bool(written.words) and written.words[0].origin != Origin.SCRIPT


def has_captions(work: Work) -> bool:
    return any(_is_timed(each) for each in results.WRITTEN.of(work.recording) or [])


def best(work: Work) -> Transcript:
    from analysis.captions.align import best_transcript

    candidates, speech = results.WRITTEN.of(work.recording) or [], results.SPEECH.of(work.recording)
    if speech is None or not speech.words:
        return next(filter(_is_timed, candidates), speech or Transcript())
    refusals = []
    for written in candidates:
        try:
            return best_transcript(speech, written, work.info.duration)
        except NewsreelError as error:
            refusals.append(str(error))
    work.notices += refusals
    return speech


def adopt_sidecars(recording: Recording) -> None:
    """Captions and scripts beside the media belong to it, even those that arrived first and stood alone."""
    beside = [(path, copy) for copy in recording.original.copies.all() for path in sidecars_of(copy.path)]
    for sidecar in (register(path, Copy.path_of(copy.root)).original for path, copy in beside if _has_content(path)):
        if recording.original.tombstones.filter(id=sidecar.recording_id).exists():
            continue
        for alone in sidecar.recordings.all():
            # A text's notes are anchored in characters, which mean nothing on a clock, so an annotated one stays.
            if alone.timed or not (alone.edits.exists() or alone.notes.exists() or alone.clips.exists()):
                absorb(alone, recording)
        if sidecar.replaces:
            recording.aliases.filter(original=sidecar.replaces).update(original=sidecar)
        Alias.objects.get_or_create(id=sidecar.recording_id, defaults={"recording": recording, "original": sidecar})
