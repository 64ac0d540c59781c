"""The JSON API. The pages' own scripts make every change through it."""

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from analysis.errors import NewsreelError
from newsreel.web.api import collections, details, edits, intake, recordings, searching
from newsreel.web.api.docs import Reference
from newsreel.web.errors import status_of

api = NinjaAPI(
    title="Newsreel",
    version="1",
    description=(
        "Search, read, correct and feed a Newsreel archive. Times are seconds from the start of a recording; "
        "in a text they are characters. A refusal has a 4xx status and gives its reason in “detail”."
    ),
    docs=Reference(),
)
for module in (searching, recordings, edits, details, collections, intake):
    api.add_router("", module.router)


@api.exception_handler(NewsreelError)
def refuse(request: HttpRequest, error: NewsreelError) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=status_of(error))
