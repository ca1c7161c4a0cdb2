"""Recent tries at logging in, in the database so that every web process counts the same ones."""

from django.db import models
from django.utils import timezone


class LoginAttempt(models.Model):
    key = models.CharField(
        max_length=64, db_index=True, help_text="A digest of whom it counts against."
    )
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Attempt at {self.created}"
