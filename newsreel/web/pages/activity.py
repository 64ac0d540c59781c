"""Adding files, and the backlog: what is running, waiting, failed or cancelled."""

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.pretrained.store import fetches_under_way
from ingest.intake.watcher import watched_folders
from ingest.models import OPEN, QUEUE_ORDER, Job, Phase
from ingest.queue import jobs
from ingest.queue.backlog import backlog
from ingest.queue.estimates import cost_of, pace
from ingest.upgrades import stale_speech
from library.models import Recording, Story
from newsreel.web.errors import page
from newsreel.web.parameters import Paged, may_edit, parse_parameters
from newsreel.web.parts.labels import LANGUAGES

SHOWN = 10  # jobs of each state
FAILURES_PAGE = 25  # jobs


@page
def activity(request: HttpRequest) -> HttpResponse:
    return render(request, "activity.html", _context(request) | {"languages": LANGUAGES} | _stale_speech())


@page
def backlog_panel(request: HttpRequest) -> HttpResponse:
    return render(request, "parts/backlog.html", _context(request))


def _stale_speech() -> dict[str, object]:
    """The server upgrades all else by itself, but hours of recognition wait for somebody to ask."""
    queued = Job.objects.filter(phase__in=(Phase.RECOGNISE, Phase.RERECOGNISE), state__in=OPEN).values("original")
    stale = stale_speech().exclude(recording__original__in=queued)
    found = stale.aggregate(recordings=Count("*"), seconds=Sum("recording__length", default=0.0))
    seconds = found["seconds"] * cost_of(Phase.RECOGNISE, Recording.Kind.VIDEO) * pace()
    return {"stale_speech": found["recordings"], "speech_model": settings.SPEECH_MODEL, "speech_seconds": seconds}


def _in_state(state: str) -> QuerySet[Job]:
    return Job.objects.filter(state=state).select_related("original")


def _context(request: HttpRequest) -> dict[str, object]:
    state = backlog()
    searchable = Exists(Story.objects.filter(recording=OuterRef("id")))
    return {
        "backlog": state,
        "fetches": fetches_under_way(),
        "files": state.done + state.waiting,
        "waiting": _in_state(Job.State.WAITING).order_by(*QUEUE_ORDER)[:SHOWN],
        "page": parse_parameters(request, Paged).of(
            jobs.failures().prefetch_related("original__copies"), FAILURES_PAGE
        ),
        "cancelled": _in_state(Job.State.CANCELLED).order_by("-updated_at")[:SHOWN],
        "watched": watched_folders() if may_edit(request) else [],
        "latest": Recording.objects.filter(searchable).order_by("-added_at")[:5],
    }
