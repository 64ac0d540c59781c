"""The stages that read a file's container: what it holds, what it says of itself, and how browsers can play it."""

from dataclasses import asdict
from functools import lru_cache

from analysis.documents.metadata import Metadata, from_name, from_tags, merge_metadata
from analysis.media.info import MediaInfo, Signal
from analysis.media.notices import notices
from analysis.media.probe import probe
from ingest.intake.provenance import catalogued, with_earlier
from ingest.models import Phase
from ingest.stage import MEDIA_KINDS, TIMED_KINDS, Kind, RecordingContext, RecordingStage, source_of
from library import results
from library.models import Original


@lru_cache(maxsize=1)
def probed(parts: tuple[Original, ...], sound: tuple[Signal, ...]) -> MediaInfo:
    """The result is kept, since making the recording and its first stage both ask."""
    return probe(source_of(parts), sound)


def _media(context: RecordingContext) -> MediaInfo:
    original = context.recording.original
    info = probed(tuple(original.parts()), original.chosen_sound)
    context.notices += notices(original.name, info)
    return info


def _metadata(context: RecordingContext) -> Metadata:
    name, listed = context.config
    info = context.get(results.MEDIA)
    stated = merge_metadata(Metadata(**listed), from_name(name), from_tags(info.tags) if info else Metadata())
    return with_earlier(stated, context.recording)


def _playable(context: RecordingContext) -> str:
    from analysis.media.playable import make_playable

    copy = make_playable(context.path, context.info, context.folder, context.lease.progress)
    return copy.name if copy else ""


def _waveform(context: RecordingContext) -> list[int]:
    from analysis.media.waveform import waveform

    return waveform(context.audio())


MEDIA = RecordingStage(
    result=results.MEDIA,
    version=2,
    label="Looking at the file",
    subject="technical details",
    cost=0.0001,
    kinds=MEDIA_KINDS,
    phases=(Phase.READ, Phase.UPGRADE),
    compute=_media,
    config_key=lambda recording: recording.original.sound_mix or recording.original.sound_track,
    reads_original=True,
    essential=True,
)
METADATA = RecordingStage(
    result=results.METADATA,
    version=2,
    label="Reading its details",
    subject="sources, programmes and dates",
    cost=0.0,
    needs=(results.MEDIA,),
    kinds=TIMED_KINDS,
    phases=(Phase.READ, Phase.UPGRADE),
    compute=_metadata,
    config_key=lambda recording: (recording.name, asdict(catalogued(recording.original))),
)
PLAYABLE = RecordingStage(
    result=results.PLAYABLE,
    version=1,
    label="Making a playable copy",
    subject="playable copies",
    cost=0.002,
    needs=(results.MEDIA,),
    kinds=MEDIA_KINDS,
    compute=_playable,
    files=lambda folder, name: [folder / name] if name else [],
    reads_original=True,
)
WAVEFORM = RecordingStage(
    result=results.WAVEFORM,
    version=1,
    label="Drawing the waveform",
    subject="waveforms",
    cost=0.001,
    needs=(results.MEDIA,),
    kinds=(Kind.AUDIO,),
    compute=_waveform,
    reads_original=True,
)
