"""The speech stage, which saves each piece as it is heard, so that a long recording resumes where it stopped."""

from django.conf import settings

from analysis.timeline import Seconds, Transcript
from ingest.work import Work
from library import results
from library.models import Preference
from library.results import Stored

_PIECES = f"{results.SPEECH.name} until "
_Piece = tuple[Transcript, Seconds]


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
    from analysis.speech.recognise import joined, recognise

    recording, info = work.recording, work.info
    if info.sound_track is None:
        return Transcript()
    saved = recording.results.filter(name__startswith=_PIECES)
    saved.exclude(stamp=work.stamp).delete()
    piece = Stored[_Piece]("", _Piece)
    pieces = [piece.decoded(row) for row in saved.order_by("id")]
    work.notices += [text for row in saved.order_by("-id")[:1] for text in row.notices]
    start = pieces[-1][1] if pieces else 0.0
    work.lease.begin("Recognising speech", start / info.duration)
    chunks = sound(work.path, info, start, work.notices)
    for heard in recognise(chunks, settings.SPEECH_MODEL, language_of(work), terms(), start):
        pieces.append((heard.transcript, heard.until))
        piece.name = f"{_PIECES}{len(pieces)}"
        with work.lease.saving():
            piece.save(recording, pieces[-1], work.stamp, work.notices)
        work.lease.progress(heard.until / info.duration)
        work.lease.make_way()
    return joined([transcript for transcript, _ in pieces])


def forget_pieces(work: Work) -> None:
    work.recording.results.filter(name__startswith=_PIECES).delete()
