"""What login needs beyond Django's own accounts."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Token(models.Model):
    """Lets a program act as an account. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.label


class LoginAttempt(models.Model):
    """One that has not succeeded. In the database, so that a restart does not lift the limit."""

    name = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.name
