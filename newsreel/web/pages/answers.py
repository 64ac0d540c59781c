"""Serves the answers that the results page loads above its results."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.pretrained.catalogue import READER
from analysis.pretrained.store import fetches_under_way
from newsreel.web.errors import page
from newsreel.web.parameters import QuestionParameters, parse_parameters
from search import service


@page
def answers(request: HttpRequest) -> HttpResponse:
    asked = parse_parameters(request, QuestionParameters)
    if fetch := next((each for each in fetches_under_way() if each.model == READER.source), None):
        return render(request, "parts/answers.html", {"fetch": fetch})
    found = service.ask(asked.q, asked.filters())
    likely, unlikely = ([each for each in found.answers if each.unlikely == side] for side in (False, True))
    return render(request, "parts/answers.html", {"likely": likely, "unlikely": unlikely, "notice": found.notice})
