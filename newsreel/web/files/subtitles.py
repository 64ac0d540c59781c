"""Subtitles for the player and for download: verbatim, condensed, or translated by machine."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from threading import Lock
from typing import Literal

from django.db.models import Count, Q, Sum, Value
from django.db.models.functions import Length, Replace
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, TypeAdapter

from analysis.summaries.subtitles.cues import subtitles
from analysis.text.sentences import words_of
from analysis.timeline import Evidence, Passage, Span, Transcript, overlapping
from analysis.transcript_formats import SUBTITLE_WRITERS
from library.edited import EditedRecording
from library.hashing import content_hash
from library.models import Paragraph, Recording, Story
from newsreel.web.errors import BadRequest, Unavailable, page
from newsreel.web.files.downloads import attachment, stem_of
from newsreel.web.lookups import find_recording
from newsreel.web.parameters import Moment, parse_parameters

LABELS = {
    "verbatim": "Verbatim",
    "condensed": "Condensed",
    "en": "English (machine translation)",
    "fr": "French (machine translation)",
    "de": "German (machine translation)",
}
MAX_TRANSLATED_WORDS = 3000  # some twenty minutes of speech
_CUES = TypeAdapter(list[Passage])
_TRANSLATING = Lock()


class Wanted(BaseModel):
    kind: Literal["verbatim", "condensed", "en", "fr", "de"] = "verbatim"
    start: Moment = 0
    end: Moment = 1e9


def offered(language: str, has_translation: bool) -> dict[str, str]:
    kinds = ["verbatim", "condensed", *(["en"] if has_translation else []), *(["fr", "de"] if language == "en" else [])]
    return {kind: LABELS[kind] for kind in kinds}


def translations_of(recording: Recording, story: Story | None = None) -> dict[str, str]:
    """Returns the translated kinds that can be downloaded for a story, or else for the whole recording."""
    paragraphs = story.paragraphs.all() if story else Paragraph.objects.filter(story__recording=recording)
    spaces = Length("text") - Length(Replace("text", Value(" "), Value("")))
    found = paragraphs.aggregate(words=Sum(spaces + 1, default=0), translated=Count("id", filter=~Q(translation=[])))
    kinds = offered(recording.language, bool(found["translated"]))
    possible = ("en", "fr", "de") if 0 < found["words"] <= MAX_TRANSLATED_WORDS else ("en",)
    return {kind: label for kind, label in kinds.items() if kind in possible}


@page
def subtitle_file(request: HttpRequest, recording_id: str, form: str) -> HttpResponse:
    recording, wanted = find_recording(recording_id), parse_parameters(request, Wanted)
    if not recording.timed:
        raise BadRequest("A text has no times for subtitles.")
    span = Span(wanted.start, wanted.end)
    evidence = EditedRecording(recording).around(span)
    kind = _kind_for(evidence.transcript, wanted.kind)
    cues = _cues(recording, evidence.during(*span), kind)
    return attachment(SUBTITLE_WRITERS[form](cues), f"{stem_of(recording)[:60]}, {LABELS[kind]}", form)


def _kind_for(transcript: Transcript, kind: str) -> str:
    """Subtitles in the language that is spoken are the verbatim ones."""
    if kind == "en" and transcript.translation:
        return kind
    if kind == (transcript.language or "en"):
        return "verbatim"
    if kind == "en":
        raise BadRequest("This recording has no English translation. Only speech that Whisper recognised gets one.")
    return kind


def _cues(recording: Recording, evidence: Evidence, kind: str) -> list[Passage]:
    transcript, cuts = evidence.transcript, [shot.start for shot in evidence.pictures.shots]
    if kind in ("verbatim", "condensed"):
        return subtitles(transcript, condensed=kind == "condensed", cuts=cuts)
    if kind == "en":
        return subtitles(_in_english(transcript), cuts=cuts)
    if len(transcript.words) > MAX_TRANSLATED_WORDS:
        raise BadRequest(f"The site translates {MAX_TRANSLATED_WORDS:,} words at a time. Use `newsreel subtitle`.")
    kept = recording.folder / f"subtitles-{content_hash(kind, transcript.words, cuts)}.json"
    if not kept.is_file():
        if not _TRANSLATING.acquire(timeout=60):
            raise Unavailable("Other subtitles are being translated just now. Try again in a minute.")
        try:
            cues = _translated_apart(transcript, kind, cuts)
        finally:
            _TRANSLATING.release()
        recording.folder.mkdir(parents=True, exist_ok=True)
        kept.with_suffix(".part").write_bytes(_CUES.dump_json(cues))
        kept.with_suffix(".part").replace(kept)
    return _CUES.validate_json(kept.read_bytes())


def _translated_apart(transcript: Transcript, language: str, cuts: list[float]) -> list[Passage]:
    """Translates in a process that ends afterwards, so that the web process never holds the model."""
    from analysis.summaries.subtitles.translation import translated

    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(translated, transcript, language, cuts).result()


def _in_english(transcript: Transcript) -> Transcript:
    """Spreads each translated passage's words over its time, and keeps what was said in English between them."""
    english = [stretch for stretch in transcript.languages if stretch.text == "en"]
    words = [
        word
        for word in transcript.words
        if (overlapping(english, word.start, word.end) if transcript.languages else transcript.language == "en")
        and not overlapping(transcript.translation, word.start, word.end)
    ]
    for passage in transcript.translation:
        pace = (passage.end - passage.start) / max(1, len(passage.text))
        words += [
            word._replace(start=passage.start + word.start * pace, end=passage.start + word.end * pace)
            for word in words_of(passage.text)
        ]
    return Transcript(sorted(words, key=lambda word: word.start), "en")
