"""The speech stage, which saves each piece as it is heard, so that a long recording resumes where it stopped."""

from django.conf import settings

from analysis.timeline import Transcript
from ingest.work import Work
from library import results
from library.models import Preference
from library.results import Stored

_PIECES = f"{results.SPEECH.name} piece "


def language_of(work: Work) -> str:
    metadata = results.METADATA.of(work.recording)
    return work.recording.original.language or (metadata.language if metadata else "")


def choices(work: Work) -> object:
    return settings.SPEECH_MODEL, language_of(work), work.info.sound_track


def terms() -> list[str]:
    """The archive's list of names and terms. Changing it does not make earlier recognition outdated."""
    return [term for line in Preference.read("terms").splitlines() if (term := line.strip())]


def hear(work: Work) -> Transcript:
    from analysis.media.sound import sound
    from analysis.speech.recognise import Heard, joined, recognise

    recording, info = work.recording, work.info
    if info.sound_track is None:
        return Transcript()
    saved = recording.results.filter(name__startswith=_PIECES)
    saved.exclude(stamp=work.stamp).delete()
    piece = Stored[Heard]("", Heard)
    done = [piece.decoded(row) for row in saved.order_by("id")]
    work.lease.begin("Recognising speech", done[-1].until / info.duration if done else 0.0)
    chunks = sound(work.path, info, problems=work.notices)
    for heard in recognise(chunks, settings.SPEECH_MODEL, language_of(work), terms(), done=list(done)):
        done.append(heard)
        piece.name = f"{_PIECES}{len(done)}"
        with work.lease.saving():
            piece.save(recording, heard, work.stamp)
        work.lease.progress(heard.until / info.duration)
        work.lease.make_way()
    return joined([heard.transcript for heard in done])


def forget_pieces(work: Work) -> None:
    work.recording.results.filter(name__startswith=_PIECES).delete()
