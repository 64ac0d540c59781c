"""Decides whether a recording's timed transcript is taken in place of recognising its speech."""

from django.conf import settings

from analysis.timeline import Transcript, has_times
from library import results
from library.models import Recording

STRETCH = 60  # seconds
MIN_COVERED = 0.6  # of a recording's stretches; adverts and music have no captions
MAX_OVERRUN = 30  # seconds past the recording's end, since live captions lag


def trusted_transcript(media: Recording) -> Transcript | None:
    """Returns it unless it is seen, without listening, to be of a part, of a longer whole or in another language."""
    if not settings.SKIP_RECOGNITION or media.results.filter(name=results.SPEECH.name).exists():
        return None
    info, metadata = results.MEDIA.of(media), results.METADATA.of(media)
    timed = (each for each in results.CAPTIONS.of(media) or [] if has_times(each.words))
    if not (info and (transcript := next(timed, None))):
        return None
    language = media.original.language or (metadata.language if metadata else "")
    covered = len({word.start // STRETCH for word in transcript.words}) * STRETCH
    fits = covered >= MIN_COVERED * info.duration and transcript.words[-1].start <= info.duration + MAX_OVERRUN
    return transcript if fits and len({language, transcript.language} - {""}) < 2 else None


def has_words_to_compare(media: Recording) -> bool:
    return media.results.filter(name=results.SPEECH.name).exists() or trusted_transcript(media) is not None
