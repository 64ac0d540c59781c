"""Serves the login with its limit on guesses, the account page and the health check."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from ingest.disk import DiskFull, check_room
from library.models import Preference
from newsreel import accounts
from newsreel.models import LoginAttempt
from newsreel.options import ROLES
from newsreel.web.access.origins import refusal

log = logging.getLogger(__name__)
ATTEMPT_WINDOW_MINUTES = 15
MAX_ATTEMPTS_BY_NAME_AND_ADDRESS = 5
MAX_ATTEMPTS_BY_ADDRESS = 30
MAX_ATTEMPTS_BY_NAME = 100  # the widest limit, so that a stranger cannot easily lock the owner out
_ADMINISTRATORS_ACTIONS = ("add", "role", "reset", "remove")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def account(request: Any) -> HttpResponse:
    """Shows and changes one's own password and tokens and, for administrators, everyone's roles."""
    if not request.user.is_authenticated:
        return redirect("/")
    action, error = request.POST.get("action"), ""
    if action in _ADMINISTRATORS_ACTIONS and not request.user.is_superuser:
        return refusal(request, 403, "Only administrators can change accounts.")
    try:
        if action:
            messages.success(request, _apply_action(request, action))
            return redirect("account")  # Reloading that page repeats nothing.
    except accounts.BadAccount as problem:
        error = str(problem)
    everyone = User.objects.order_by("username") if request.user.is_superuser else []
    context = {
        "role": accounts.role_of(request.user),
        "roles": ROLES,
        "people": [(user.username, accounts.role_of(user)) for user in everyone],
        "error": error,
    }
    return render(request, "access/account.html", context, status=400 if error else 200)


def _apply_action(request: Any, action: str) -> str:
    name, label = (request.POST.get(field, "").replace("\0", "").strip() for field in ("name", "label"))
    role, password = request.POST.get("role", ""), request.POST.get("password", "")
    match action:
        case "token":
            secret = accounts.make_token(request.user, label)
            return format_html("Copy the token now. It is not shown again: <code>{}</code>", secret)
        case "revoke":
            revoked, _ = request.user.tokens.filter(digest=name).delete()
            return "The token is revoked." if revoked else "That token had been revoked already."
        case "password":
            if not password or not request.user.check_password(request.POST.get("current", "")):
                raise accounts.BadAccount("Give your current password and a new one.")
            return _set_password(request, request.user.username, password)
        case "reset":
            return _set_password(request, name, password)
        case "add":
            added = accounts.add_account(name, role, password)
            return f"{added.username} is added as {accounts.role_of(added)}."
        case "role":
            return f"{accounts.set_role(name, role).username} is now {role}."
        case "remove":
            accounts.remove_account(name)
            return f"{name} is removed."
    raise accounts.BadAccount("That is not something this page does.")


def _set_password(request: Any, name: str, password: str) -> str:
    message = accounts.set_password(name, password)
    if (user := accounts.account_named(name)) == request.user:
        update_session_auth_hash(request, user)
    return message


def _client_address(request: HttpRequest) -> str:
    """Returns the client's address. Our own proxy appends the last forwarded entry; a client can forge the others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.HTTPS else ""
    return (forwarded.rpartition(",")[2].strip() or request.META["REMOTE_ADDR"])[:64]


class RateLimitedLoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        name, address = self.cleaned_data.get("username", ""), _client_address(self.request)
        if known := accounts.find_account(name):  # All spellings of a name share its limit.
            name = self.cleaned_data["username"] = known.username
        name = name.casefold()[:150]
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


def health(request: HttpRequest) -> JsonResponse:
    """Reports whether the database and the disk work.

    It is open to all, so it says nothing of the archive's content.
    """
    try:
        Preference.objects.exists()
        check_room()
    except (DatabaseError, DiskFull) as error:
        return JsonResponse({"status": "disk full" if isinstance(error, DiskFull) else "no database"}, status=503)
    return JsonResponse({"status": "ok"})
