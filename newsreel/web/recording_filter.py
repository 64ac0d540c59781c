"""Selects the recordings that a request is about, alike for the list, its inventory and a change to all of them."""

from typing import Literal

from django.db.models import F, Q, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.db.models.lookups import IContains
from pydantic import Field

from ingest.models import Job
from library.inventory import offline_originals, own_columns
from library.models import Recording
from newsreel.web.parameters import Paged, Text

ORDERS = {"added": ("-added_at", "id"), "newest": ("-date", "id"), "oldest": ("date", "id"), "name": ("name", "id")}
_SEARCHED_FIELDS = ("name", "title", "source", "programme")


class RecordingFilter(Paged):
    name: Text = Field("", description="Parts of a file's name, a title, a source, a programme or a catalogue's value")
    source: Text = Field("", description="Exactly this")
    programme: Text = Field("", description="Exactly this")
    medium: Literal["", "video", "audio", "captions", "text"] = ""
    only: Literal["", "undated", "sourceless", "offline", "troubled"] = Field(
        "", description="`troubled` ones have a failed job or a notice"
    )
    sort: Literal["added", "newest", "oldest", "name"] = "added"

    def recordings(self) -> QuerySet[Recording]:
        exact = {"source": self.source, "programme": self.programme, "kind": self.medium}
        found = Recording.objects.filter(self._only(), **{field: value for field, value in exact.items() if value})
        if words := self.name.split()[:10]:
            fields = [
                *map(F, _SEARCHED_FIELDS),
                *(KeyTextTransform(name, "extra") for name in own_columns(found)[:100]),
            ]
            found = found.filter(*(Q(*(IContains(field, word) for field in fields), _connector=Q.OR) for word in words))
        return found.order_by(*ORDERS[self.sort])

    def _only(self) -> Q:
        if self.only == "offline":
            return Q(original__in=offline_originals())
        failed = Job.objects.filter(state=Job.State.FAILED).values("original")
        troubled = Q(original__in=failed) | ~Q(notices=[])
        return {"": Q(), "undated": Q(date=""), "sourceless": Q(source=""), "troubled": troubled}[self.only]
