"""Django's login, with a limit on guesses."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from newsreel.models import LoginAttempt

log = logging.getLogger(__name__)
MINUTES = 15
MOST_FOR_BOTH = 5
MOST_FOR_ADDRESS = 30
MOST_FOR_NAME = 100  # the widest limit, so that a stranger cannot easily lock the owner out


def _address(request: HttpRequest) -> str:
    """Returns the client's address. Our own proxy appends the last forwarded entry; a client can forge the others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.HTTPS else ""
    return (forwarded.rpartition(",")[2].strip() or request.META["REMOTE_ADDR"])[:64]


class LimitedForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        name, address = self.cleaned_data.get("username", ""), _address(self.request)
        attempts = LoginAttempt.objects
        attempts.filter(at__lt=timezone.now() - timedelta(minutes=MINUTES)).delete()
        # The attempt counts before the password is checked, so that guesses sent all at once cannot slip through.
        attempt = attempts.create(name=name, address=address)
        own = attempts.filter(name=name, address=address)
        if (
            own.count() > MOST_FOR_BOTH
            or attempts.filter(address=address).count() > MOST_FOR_ADDRESS
            or attempts.filter(name=name).count() > MOST_FOR_NAME
        ):
            attempt.delete()
            log.warning("Too many failed logins for %r from %r", name, address)
            raise ValidationError(f"Too many failed logins. Try again in {MINUTES} minutes.", "limited")
        cleaned = super().clean()
        if self.user_cache:
            own.delete()
        return cleaned


class Login(LoginView):
    template_name = "access/login.html"
    form_class = LimitedForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, no_accounts=not User.objects.exists())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "limited"):
            response.status_code = 429
            response["Retry-After"] = MINUTES * 60
        return response
