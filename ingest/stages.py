"""Each stage: what it stores, what it depends on, and the call into `analysis` that computes it.

Analysis is imported inside the stages, so that a job pays only for the libraries that it uses.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from analysis.timeline import Delivery, Pictures, Segment, Turn, Voices
from ingest import recognition, written
from ingest.work import Stage, Work
from library import results

if TYPE_CHECKING:
    from analysis.media.sound import Samples


def _sound(work: Work) -> Iterator["Samples"]:
    from analysis.media.sound import RATE, sound

    info, heard = work.info, 0
    for chunk in sound(work.path, info):
        heard += len(chunk)
        work.lease.progress(heard / RATE / info.duration)
        yield chunk


def _playable(work: Work) -> str:
    from analysis.media.playable import make_playable

    work.recording.folder.mkdir(parents=True, exist_ok=True)
    copy = make_playable(work.path, work.info, work.recording.folder, work.lease.progress)
    return copy.name if copy else ""


def _waveform(work: Work) -> list[int]:
    from analysis.media.waveform import waveform

    return waveform(_sound(work))


def _pictures(work: Work) -> Pictures:
    from analysis.vision.watch import watch

    work.recording.folder.mkdir(parents=True, exist_ok=True)
    return watch(work.path, work.info, work.recording.folder, work.lease.progress, work.notices)


def _turns(work: Work) -> list[Turn]:
    from analysis.speech.speakers.diarise import diarise

    transcript = work.evidence.transcript
    return diarise(_sound(work), transcript.words, gaps=transcript.gaps)


def _voices(work: Work) -> Voices:
    from analysis.stories.speakers.identify import identify_speakers

    return identify_speakers(replace(work.evidence, voices=Voices(results.TURNS.of(work.recording) or [])))


def _delivery(work: Work) -> list[Delivery]:
    from analysis.summaries.scoring.prosody import delivery

    evidence = work.evidence
    return delivery(_sound(work), evidence.transcript, evidence.voices)


def _segments(work: Work) -> list[Segment]:
    from analysis.stories.segment import segment

    return segment(work.evidence)


WRITTEN = Stage(results.WRITTEN, "Reading captions", 2, written.read, choices=written.checksums)
SPEECH = Stage(results.SPEECH, "Recognising speech", 1, recognition.hear, choices=recognition.choices)
TRANSCRIPT = Stage(results.TRANSCRIPT, "Aligning captions", 1, written.best, (results.WRITTEN, results.SPEECH))
DRAFT_SEGMENTS = Stage(results.DRAFT_SEGMENTS, "Finding stories", 1, _segments, (results.TRANSCRIPT,))
PLAYABLE = Stage(results.PLAYABLE, "Making a playable copy", 1, _playable, (results.MEDIA,))
WAVEFORM = Stage(results.WAVEFORM, "Drawing the waveform", 1, _waveform, (results.MEDIA,))
PICTURES = Stage(results.PICTURES, "Watching the pictures", 2, _pictures)
TURNS = Stage(results.TURNS, "Telling speakers apart", 1, _turns, (results.TRANSCRIPT,))
VOICES = Stage(results.VOICES, "Naming speakers", 1, _voices, (results.TRANSCRIPT, results.TURNS, results.PICTURES))
DELIVERY = Stage(results.DELIVERY, "Listening for emphasis", 1, _delivery, (results.TRANSCRIPT, results.VOICES))
SEGMENTS = Stage(
    results.SEGMENTS, "Cutting stories", 1, _segments, (results.TRANSCRIPT, results.VOICES, results.PICTURES)
)
