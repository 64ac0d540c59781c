"""Manages accounts, their roles and their API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from analysis.errors import NewsreelError
from newsreel.models import Token
from newsreel.options import ROLES


class BadAccount(NewsreelError):
    pass


def role_of(user: User) -> str:
    return ROLES[2 if user.is_superuser else int(user.is_staff)]


def account_named(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise BadAccount(f"There is no account named {name!r}.")


def save_account(name: str, role: str = "", password: str = "") -> User:
    """Makes or changes an account. What is not given stays; the first account is an administrator."""
    with transaction.atomic():
        user = User.objects.filter(username=name).first() or User(username=name)
        role = role or (role_of(user) if user.pk or User.objects.exists() else "administrator")
        if role not in ROLES:
            raise BadAccount(f"A role is one of: {', '.join(ROLES)}.")
        user.is_staff, user.is_superuser = role != "viewer", role == "administrator"
        try:
            if password or not user.pk:
                validate_password(password, user)
                user.set_password(password)
            user.full_clean()
        except ValidationError as error:
            raise BadAccount(" ".join(error.messages)) from error
        user.save()
        _keep_an_administrator()
    return user


def remove_account(name: str) -> None:
    """Deletes an account. Its edits and notes stay, under its name."""
    with transaction.atomic():
        account_named(name).delete()
        _keep_an_administrator()


def _keep_an_administrator() -> None:
    if not User.objects.filter(is_superuser=True).exists():
        raise BadAccount("The archive needs at least one administrator.")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def make_token(user: User, label: str = "") -> str:
    secret = f"nr_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, digest=_digest(secret), label=label[:100])
    return secret


def owner_of_token(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()
