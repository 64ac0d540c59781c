"""Changes what is known about recordings: one at a time, many at once, or from a spreadsheet."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from ingest.disk import scratch_folder
from ingest.intake.uploads import safe_name
from library.edits import details
from library.edits.cataloguing import apply_catalogue
from newsreel.web.api.bodies import RAW_BODY, small_body
from newsreel.web.api.edits import Change, Done, done
from newsreel.web.lookups import find_recording
from newsreel.web.parameters import Text, author_of
from newsreel.web.recording_filter import RecordingFilter

MAX_CATALOGUE_BYTES = 50_000_000
router = Router(tags=["Corrections"])
DetailName = Annotated[Text, Field(description="title, source, programme, date, or a column of your own catalogue")]


class DetailChange(Change):
    field: DetailName


class ManyDetails(BaseModel):
    field: DetailName
    value: Text


class Catalogued(Done):
    message: str
    problems: list[str]


@router.post("/details", response=Done)
def set_detail_of_many(request: HttpRequest, wanted: Query[RecordingFilter], change: ManyDetails) -> Done:
    """Sets one detail of all the recordings that /recordings lists for the same parameters."""
    given = {recording: {change.field: change.value} for recording in wanted.recordings()}
    return done(*details.set_details(given, author_of(request)))


@router.post("/catalogue", response=Catalogued, openapi_extra=RAW_BODY)
def apply_spreadsheet(request: HttpRequest, name: Text = "catalogue.csv") -> Catalogued:
    """The body is a manifest, or an edited inventory. Its values become edits of the recordings that it names."""
    with scratch_folder() as folder:
        file = folder / safe_name(name)
        file.write_bytes(small_body(request, MAX_CATALOGUE_BYTES, "A catalogue"))
        applied = apply_catalogue(file, author_of(request))
    return Catalogued(**dict(done(*applied.edits)), message=str(applied), problems=applied.problems)


@router.post("/recordings/{recording_id}/details", response=Done)
def set_detail(request: HttpRequest, recording_id: str, change: DetailChange) -> Done:
    recording = find_recording(recording_id)
    return done(details.set_detail(recording, change.field, change.was, change.value, author_of(request)))
