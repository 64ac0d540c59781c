"""Writes a transcript as JSON values and as subtitles, for exports and for the commands that need no archive."""

from collections.abc import Iterable
from typing import Any

from analysis.captions.write import to_srt, to_vtt
from analysis.timeline import Timed, Transcript, Word

SUBTITLE_WRITERS = {"srt": to_srt, "vtt": to_vtt}


def span_json(span: Timed, timed: bool = True) -> dict[str, float | None]:
    return {"start": round(span.start, 3), "end": round(span.end, 3)} if timed else {"start": None, "end": None}


def words_json(words: Iterable[Word], timed: bool = True) -> list[dict[str, Any]]:
    return [
        {"text": word.text, **span_json(word, timed), "confidence": round(word.confidence, 3), "origin": word.origin}
        for word in words
    ]


def transcript_json(transcript: Transcript, timed: bool = True) -> dict[str, Any]:
    return {
        "language": transcript.language or None,
        "words": words_json(transcript.words, timed),
        "gaps": [span_json(gap) for gap in transcript.gaps],
        "languages": [{"language": stretch.text, **span_json(stretch)} for stretch in transcript.languages],
        "machine_translation": [{"text": passage.text, **span_json(passage)} for passage in transcript.translation],
    }
