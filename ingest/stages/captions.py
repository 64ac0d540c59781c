"""The stages that bring in captions and scripts, and join them to the speech."""

import os
from functools import lru_cache
from pathlib import Path

from analysis.captions.sidecars import SCRIPT_SUFFIX, sidecars_of
from analysis.errors import NewsreelError
from analysis.media.timecode import Timecode
from analysis.timeline import Origin, Transcript
from ingest.intake.files import checksum_of
from ingest.models import Phase
from ingest.stage import TIMED_KINDS, RecordingContext, RecordingStage, path_of
from library import results
from library.models import ID_LENGTH, Original, Recording


def has_content(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and path.stat().st_size > 0


def _sidecars(recording: Recording) -> dict[str, Path]:
    """Returns, by checksum, those beside any copy of the media, and those that once were and are still somewhere."""
    beside = [path for copy in recording.original.copies.all() for path in sidecars_of(copy.path)]
    known = [alias.original.path() for alias in recording.sidecars()]
    found = {checksum_of(path): path for path in (*beside, *known) if path and has_content(path)}
    rejected = set(recording.original.tombstones.values_list("id", flat=True))
    return {checksum: path for checksum, path in found.items() if checksum[:ID_LENGTH] not in rejected}


def _checksums(recording: Recording) -> list[str]:
    """Captions that have gone offline stay in use."""
    found = _sidecars(recording) if recording.has_media else {}
    return sorted(found or set(recording.sidecars().values_list("original_id", flat=True)))


@lru_cache(maxsize=1)
def _read_once(original: Original) -> tuple[Transcript, list[str]]:
    """The result is kept from the check on arrival for the stage that follows it."""
    from analysis.captions.read import read_captions

    problems: list[str] = []
    return read_captions(path_of(original), problems), problems


def captions_of(original: Original) -> Transcript:
    return _read_once(original)[0]


def _read(context: RecordingContext) -> list[Transcript]:
    from analysis.captions.embedded import embedded_captions
    from analysis.captions.read import read_captions, read_script, shift_to_recording

    if not context.recording.has_media:
        captions, problems = _read_once(context.recording.original)
        _read_once.cache_clear()
        context.notices += problems
        return [captions]
    found, info, sidecars = [], context.info, _sidecars(context.recording)
    if context.config and not sidecars and (previous := context.previous) is not None:
        return previous  # they cannot be read again, and must not be lost
    for path in sidecars.values():
        try:
            read = read_script if path.suffix.lower() == SCRIPT_SUFFIX else read_captions
            found.append(read(path, context.notices))
        except NewsreelError as error:
            context.notices.append(str(error))
    found += [embedded_captions(context.path, info) or Transcript()]
    timecode = Timecode.of(info)
    tape_start = timecode.first_frame / timecode.rate
    return [
        shift_to_recording(each, info.duration, tape_start) if _is_timed(each) else each for each in found if each.words
    ]


def _is_timed(written: Transcript) -> bool:
    return bool(written.words) and written.words[0].origin != Origin.SCRIPT


def _align_captions(context: RecordingContext) -> Transcript | None:
    from analysis.captions.align import best_transcript

    candidates, speech = context.get(results.CAPTIONS) or [], context.get(results.SPEECH)
    if speech is None or not speech.words:
        return next(filter(_is_timed, candidates), speech)
    refusals, info = [], context.get(results.MEDIA)
    for written in candidates:
        try:
            return best_transcript(speech, written, info.duration if info else None)
        except NewsreelError as error:
            refusals.append(str(error))
    context.notices += refusals
    return speech


CAPTIONS = RecordingStage(
    result=results.CAPTIONS,
    version=2,
    label="Reading captions",
    subject="captions",
    cost=0.0002,
    kinds=TIMED_KINDS,
    phases=(Phase.READ, Phase.UPGRADE),
    compute=_read,
    config_key=_checksums,
    reads_original=True,
)
TRANSCRIPT = RecordingStage(
    result=results.TRANSCRIPT,
    version=1,
    label="Aligning captions",
    subject="transcripts",
    cost=0.0002,
    needs=(results.MEDIA, results.CAPTIONS, results.SPEECH),
    kinds=TIMED_KINDS,
    phases=(Phase.READ, Phase.RECOGNISE, Phase.UPGRADE),
    compute=_align_captions,
    essential=True,
)
