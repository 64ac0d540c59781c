"""Tells who administers the archive."""

from django.conf import settings
from django.http import HttpRequest

from newsreel.web.parameters import may_edit


def is_administrator(request: HttpRequest) -> bool:
    """Without logins everybody does, and in a read-only archive nobody."""
    return may_edit(request) and (not settings.LOGIN_REQUIRED or request.user.is_superuser)
