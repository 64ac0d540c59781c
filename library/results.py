"""The stored result of each stage, by name and type."""

from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from analysis.media.info import MediaInfo
from analysis.text.metadata import Metadata
from analysis.timeline import Delivery, Pictures, Segment, Transcript, Turn, Voices
from library.models import Recording, Result

T = TypeVar("T")


class Stored(Generic[T]):
    def __init__(self, name: str, shape: Any) -> None:
        self.name = name
        self._shape = shape

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self._shape)

    def of(self, recording: Recording) -> T | None:
        return self.among({row.name: row for row in recording.results.filter(name=self.name)})

    def among(self, rows: dict[str, Result]) -> T | None:
        return self.decoded(rows[self.name]) if self.name in rows else None

    def decoded(self, row: Result) -> T:
        return self._adapter.validate_json(row.json)

    def row(self, recording: Recording, value: T, stamp: str = "", notices: list[str] | None = None) -> Result:
        json = self._adapter.dump_json(value).decode()
        return Result(recording=recording, name=self.name, stamp=stamp, json=json, notices=notices or [])

    def save(self, recording: Recording, value: T, stamp: str = "", notices: list[str] | None = None) -> None:
        save_rows([self.row(recording, value, stamp, notices)])


def save_rows(rows: list[Result]) -> None:
    Result.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["recording", "name"], update_fields=["stamp", "json", "notices"]
    )


MEDIA = Stored[MediaInfo]("media", MediaInfo)
METADATA = Stored[Metadata]("metadata", Metadata)
WRITTEN = Stored[list[Transcript]]("written", list[Transcript])  # captions and scripts, the likeliest first
SPEECH = Stored[Transcript]("speech", Transcript)
TRANSCRIPT = Stored[Transcript]("transcript", Transcript)  # the best of those two
PLAYABLE = Stored[str]("playable", str)  # a file in the recording's folder; empty when the original plays
WAVEFORM = Stored[list[int]]("waveform", list[int])
PICTURES = Stored[Pictures]("pictures", Pictures)
TURNS = Stored[list[Turn]]("turns", list[Turn])
VOICES = Stored[Voices]("voices", Voices)
DELIVERY = Stored[list[Delivery]]("delivery", list[Delivery])
DRAFT_SEGMENTS = Stored[list[Segment]]("draft segments", list[Segment])  # from the words alone
SEGMENTS = Stored[list[Segment]]("segments", list[Segment])
