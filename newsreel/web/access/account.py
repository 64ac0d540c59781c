"""The account page: one's own password and tokens and, for administrators, everyone's roles."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from newsreel import accounts
from newsreel.options import ROLES
from newsreel.web.access.origins import refusal


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def account(request: Any) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect("/")
    action, new_token, error = request.POST.get("action"), "", ""
    if action in ("save", "remove") and not request.user.is_superuser:
        return refusal(request, 403, "Only administrators can change accounts.")
    try:
        if action == "token":
            new_token = accounts.make_token(request.user, request.POST.get("label", "").replace("\0", ""))
        elif action:
            messages.success(request, _apply_action(request, action))
            return redirect("account")
    except accounts.BadAccount as problem:
        error = str(problem)
    everyone = User.objects.order_by("username") if request.user.is_superuser else []
    context = {
        "role": accounts.role_of(request.user),
        "roles": ROLES,
        "people": [(user.username, accounts.role_of(user)) for user in everyone],
        "new_token": new_token,
        "error": error,
    }
    return render(request, "access/account.html", context, status=400 if error else 200)


def _apply_action(request: Any, action: str) -> str:
    name, password = request.POST.get("name", "").replace("\0", "").strip(), request.POST.get("password", "")
    if action == "password":
        if not password or not request.user.check_password(request.POST.get("current", "")):
            raise accounts.BadAccount("Give your current password and a new one.")
        update_session_auth_hash(request, accounts.save_account(request.user.username, password=password))
        return "Your password is changed."
    if action == "revoke":
        request.user.tokens.filter(digest=name).delete()
        return "The token is revoked."
    if action == "remove":
        accounts.remove_account(name)
        return f"{name} is removed."
    if action == "save":
        role = accounts.role_of(accounts.save_account(name, request.POST.get("role", ""), password))
        return f"{name} is now {role}{', with the new password' if password else ''}."
    raise accounts.BadAccount("That is not something this page does.")
