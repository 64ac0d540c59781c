"""The stages that tell who speaks when, what they are called, and how they say it."""

from analysis.pretrained.catalogue import SPEAKER_SEGMENTER, VOICE_ENCODER
from analysis.timeline import Prosody, Turn, Voices
from ingest.models import Phase
from ingest.stage import MEDIA_KINDS, TIMED_KINDS, ModelUse, RecordingContext, RecordingStage, sound_track
from library import results

_BEFORE_REFINING = (Phase.READ, Phase.RECOGNISE)


def _turns(context: RecordingContext) -> list[Turn]:
    from analysis.speech.diarisation import diarise

    transcript = context.evidence.transcript
    return [] if context.config is None else diarise(context.audio(), transcript.words, gaps=transcript.gaps)


def _voices(context: RecordingContext) -> Voices | None:
    """A transcript that names its speakers need not wait for the voices to be told apart."""
    from analysis.stories.speakers.identify import identify_speakers

    evidence, is_early = context.evidence, context.lease.job.phase in _BEFORE_REFINING
    if is_early and not evidence.transcript.attributed and context.previous is None:
        return None
    return identify_speakers(evidence)


def _prosody(context: RecordingContext) -> list[Prosody]:
    from analysis.summaries.scoring.prosody import measure_prosody

    evidence = context.evidence
    return [] if context.config is None else measure_prosody(context.audio(), evidence.transcript, evidence.voices)


def _fetch_encoder() -> None:
    from analysis.pretrained.voice_encoder import voice_encoder

    voice_encoder()


def _fetch_segmenter() -> None:
    from analysis.pretrained.speaker_segmenter import speaker_segmenter

    speaker_segmenter()


TURNS = RecordingStage(
    result=results.TURNS,
    version=2,
    label="Telling speakers apart",
    subject="speakers' turns",
    cost=0.008,
    needs=(results.TRANSCRIPT,),
    models=(ModelUse(lambda: VOICE_ENCODER, _fetch_encoder), ModelUse(lambda: SPEAKER_SEGMENTER, _fetch_segmenter)),
    kinds=MEDIA_KINDS,
    compute=_turns,
    config_key=sound_track,
    reads_original=True,
)
VOICES = RecordingStage(
    result=results.VOICES,
    version=3,
    label="Naming speakers",
    subject="speakers' names",
    cost=0.0002,
    needs=(results.MEDIA, results.TRANSCRIPT, results.TURNS, results.PICTURES),
    kinds=TIMED_KINDS,
    phases=(*_BEFORE_REFINING, Phase.REFINE, Phase.UPGRADE),
    compute=_voices,
)
PROSODY = RecordingStage(
    result=results.PROSODY,
    version=1,
    label="Listening for emphasis",
    subject="emphasis",
    cost=0.002,
    needs=(results.TRANSCRIPT, results.TURNS, results.VOICES),
    kinds=MEDIA_KINDS,
    compute=_prosody,
    config_key=sound_track,
    reads_original=True,
)
