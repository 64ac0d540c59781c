"""Takes the replays that players report."""

from django.http import HttpRequest
from ninja import Router, Status

from library.usage import count_use
from newsreel.web.lookups import find_recording
from newsreel.web.parameters import Text, TimeRange, author_of

router = Router(tags=["Recordings and stories"])


class Replay(TimeRange):
    recording_id: Text


@router.post("/replays", response={204: None})
def count_replay(request: HttpRequest, replay: Replay) -> Status[None]:
    """Counts that a passage was played again, once a day for each person. Who played it, and when, is not kept."""
    count_use(find_recording(replay.recording_id), replay.span(), "replays", author_of(request))
    return Status(204, None)
