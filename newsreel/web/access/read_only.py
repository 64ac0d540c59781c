"""Serves a read-only archive to everybody as to a viewer."""

from typing import Any

from django.conf import settings
from django.http.response import HttpResponseBase

from newsreel.archive import ReadOnly
from newsreel.web.access.origins import SAFE_METHODS, Handler, refusal


def refuse_changes(get_response: Handler) -> Handler:
    def middleware(request: Any) -> HttpResponseBase:
        if settings.READ_ONLY:
            request.may_edit = False
            if request.method not in SAFE_METHODS and not request.path.startswith("/api/query/"):
                return refusal(request, 403, str(ReadOnly()))
        return get_response(request)

    return middleware
