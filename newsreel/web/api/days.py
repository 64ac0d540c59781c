"""Defines the API's operations on a day or a week."""

from django.http import HttpRequest
from ninja import Query, Router

from newsreel.digest import DigestJson, digest_json, entries, events_on
from newsreel.web import day_skims
from newsreel.web.api.searching import CitedLine
from newsreel.web.pages.days import DayParameters, DaySkimParameters

router = Router(tags=["The day"])


@router.get("/digest", response=DigestJson)
def digest(request: HttpRequest, wanted: Query[DayParameters]) -> DigestJson:
    """Returns the same as `newsreel digest --json`: the events, ranked by airtime and number of sources."""
    return digest_json(entries(events_on(wanted.days())))


@router.get("/digest/skim", response=list[CitedLine])
def skim_day(request: HttpRequest, wanted: Query[DaySkimParameters]) -> list[CitedLine]:
    """Returns one piece for each of the leading events."""
    pieces = day_skims.day_skim(wanted.days(), wanted.length, wanted.read).pieces
    return [CitedLine.of(each.event, each.story, each.text, each.span) for each in pieces]
