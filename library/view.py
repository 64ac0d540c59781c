"""A recording as readers see it: the stored results with people's edits laid over them."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from analysis.text.metadata import Metadata
from analysis.timeline import Evidence, Pictures, Segment, Span, Transcript, Voices
from library import overlay, results
from library.models import DETAILS, Edit, Recording, Result


def shown_results(recording: Recording) -> QuerySet[Result]:
    """The recogniser's own result is large, and the best transcript has all that is shown of it."""
    return recording.results.exclude(name__startswith=results.SPEECH.name)


class View:
    """Reads the database once, and decodes each part when it is first asked for."""

    def __init__(self, recording: Recording, rows: list[Result] | None = None, edits: list[Edit] | None = None) -> None:
        self.recording = recording
        self.rows = {row.name: row for row in (shown_results(recording) if rows is None else rows)}
        self.edits = list(recording.edits.filter(undone=False).order_by("id")) if edits is None else edits

    @cached_property
    def computed(self) -> Evidence:
        """Without the edits: what the stages work from."""
        transcript = results.TRANSCRIPT.among(self.rows) or Transcript()
        media = results.MEDIA.among(self.rows)
        last_word = transcript.words[-1].end if transcript.words else 0.0
        pictures = results.PICTURES.among(self.rows) or Pictures()
        last_shot = pictures.shots[-1].end if pictures.shots else 0.0
        return Evidence(
            transcript,
            Span(0.0, max(media.duration if media else 0.0, last_word, last_shot)),
            self.recording.timed,
            pictures,
            results.VOICES.among(self.rows) or Voices(results.TURNS.among(self.rows) or []),
            results.DELIVERY.among(self.rows) or [],
        )

    @cached_property
    def evidence(self) -> Evidence:
        transcript = self.computed.transcript
        return replace(
            self.computed,
            transcript=replace(transcript, words=overlay.corrected(transcript.words, self.edits)),
            voices=overlay.renamed(self.computed.voices, self.edits),
        )

    @cached_property
    def segments(self) -> list[Segment]:
        """They cover the whole recording. There are none until its transcript, even an empty one, is known."""
        if results.TRANSCRIPT.name not in self.rows:
            return []
        whole = self.computed.span
        cut = results.SEGMENTS.among(self.rows) or results.DRAFT_SEGMENTS.among(self.rows) or [Segment(*whole)]
        cut[0] = replace(cut[0], start=whole.start)
        cut[-1] = replace(cut[-1], end=max(whole.end, cut[-1].end))
        return overlay.recut(cut, self.edits, self.recording.timed)

    @cached_property
    def metadata(self) -> Metadata:
        stated = results.METADATA.among(self.rows) or Metadata()
        edited = {edit.field: edit.value for edit in overlay.of_kind(self.edits, Edit.Kind.METADATA)}
        own: dict[str, Any] = {name: edited.pop(name) for name in DETAILS if name in edited}
        return replace(stated, **own, extra={name: value for name, value in (stated.extra | edited).items() if value})
