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
ATTEMPT_WINDOW_MINUTES = 15
MAX_ATTEMPTS_BY_NAME_AND_ADDRESS = 5
MAX_ATTEMPTS_BY_ADDRESS = 30
MAX_ATTEMPTS_BY_NAME = 100  # the widest limit, so that a stranger cannot easily lock the owner out


def _client_address(request: HttpRequest) -> str:
    """Returns the client's address. Our own proxy appends the last forwarded entry; a client can forge the others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.HTTPS else ""
    return (forwarded.rpartition(",")[2].strip() or request.META["REMOTE_ADDR"])[:64]


class RateLimitedLoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        name, address = self.cleaned_data.get("username", ""), _client_address(self.request)
        attempts = LoginAttempt.objects
        attempts.filter(at__lt=timezone.now() - timedelta(minutes=ATTEMPT_WINDOW_MINUTES)).delete()
        # The attempt counts before the password is checked, so that guesses sent all at once cannot slip through.
        attempt = attempts.create(name=name, address=address)
        own = attempts.filter(name=name, address=address)
        if (
            own.count() > MAX_ATTEMPTS_BY_NAME_AND_ADDRESS
            or attempts.filter(address=address).count() > MAX_ATTEMPTS_BY_ADDRESS
            or attempts.filter(name=name).count() > MAX_ATTEMPTS_BY_NAME
        ):
            attempt.delete()
            log.warning("Too many failed logins for %r from %r", name, address)
            raise ValidationError(f"Too many failed logins. Try again in {ATTEMPT_WINDOW_MINUTES} minutes.", "limited")
        cleaned = super().clean()
        if self.user_cache:
            own.delete()
        return cleaned


class Login(LoginView):
    template_name = "access/login.html"
    form_class = RateLimitedLoginForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, no_accounts=not User.objects.exists())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "limited"):
            response.status_code = 429
            response["Retry-After"] = ATTEMPT_WINDOW_MINUTES * 60
        return response
