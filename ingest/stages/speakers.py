"""The stages that tell who speaks when, what they are called, and how they say it."""

from analysis.pretrained.catalogue import VOICE_ENCODER
from analysis.timeline import Prosody, Turn, Voices
from ingest.stage import MEDIA_KINDS, TIMED_KINDS, ModelUse, RecordingContext, RecordingStage, sound_track
from library import results


def _turns(context: RecordingContext) -> list[Turn]:
    from analysis.speech.diarisation import diarise

    transcript = context.evidence.transcript
    return [] if context.config is None else diarise(context.audio(), transcript.words, gaps=transcript.gaps)


def _voices(context: RecordingContext) -> Voices:
    from analysis.stories.speakers.identify import identify_speakers

    return identify_speakers(context.evidence)


def _prosody(context: RecordingContext) -> list[Prosody]:
    from analysis.summaries.scoring.prosody import measure_prosody

    evidence = context.evidence
    return [] if context.config is None else measure_prosody(context.audio(), evidence.transcript, evidence.voices)


def _fetch() -> None:
    from analysis.pretrained.voice_encoder import voice_encoder

    voice_encoder()


TURNS = RecordingStage(
    result=results.TURNS,
    version=1,
    label="Telling speakers apart",
    subject="speakers' turns",
    cost=0.006,
    needs=(results.TRANSCRIPT,),
    models=(ModelUse(lambda: VOICE_ENCODER, _fetch),),
    kinds=MEDIA_KINDS,
    compute=_turns,
    config_key=sound_track,
    reads_original=True,
)
VOICES = RecordingStage(
    result=results.VOICES,
    version=2,
    label="Naming speakers",
    subject="speakers' names",
    cost=0.00005,
    needs=(results.MEDIA, results.TRANSCRIPT, results.TURNS, results.PICTURES),
    kinds=TIMED_KINDS,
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
