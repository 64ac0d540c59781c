"""Which recordings a request is about. The list, its inventory and a change to all of them go by the same filter."""

from typing import Literal

from django.db.models import Q, QuerySet
from pydantic import Field

from ingest.models import Job
from library.inventory import offline_originals
from library.models import Recording
from newsreel.web.parameters import Paged, Text

ORDERS = {"added": ("-added_at", "id"), "newest": ("-date", "id"), "oldest": ("date", "id"), "name": ("name", "id")}
_SEARCHED = ("name", "title", "source", "programme", "extra")


class Listing(Paged):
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
        for word in self.name.split()[:10]:
            found = found.filter(Q(*((f"{field}__icontains", word) for field in _SEARCHED), _connector=Q.OR))
        return found.order_by(*ORDERS[self.sort])

    def _only(self) -> Q:
        if self.only == "offline":
            return Q(original__in=offline_originals())
        failed = Job.objects.filter(state=Job.State.FAILED).values("original")
        troubled = Q(original__in=failed) | ~Q(notices=[])
        return {"": Q(), "undated": Q(date=""), "sourceless": Q(source=""), "troubled": troubled}[self.only]
