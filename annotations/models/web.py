"""What the pages keep: saved queries, login attempts and the answers to submitted forms."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations.models.fields import NAME_LENGTH

# Several pages of SQL, which still fit in an address and in a request's body.
LONGEST_SQL = 10_000
LONGEST_DESCRIPTION = 1000


class SavedQuery(models.Model):
    """Never edited, so that a link to it goes on meaning the same query."""

    slug = models.SlugField(max_length=NAME_LENGTH, unique=True)
    title = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True)
    sql = models.TextField()
    parameters = models.JSONField(
        default=dict, help_text="The values used unless others are given."
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("title", "pk")
        default_permissions = ()
        verbose_name_plural = "saved queries"

    def __str__(self) -> str:
        return self.title


class LoginAttempt(models.Model):
    key = models.CharField(
        max_length=64, db_index=True, help_text="A digest of whom it counts against."
    )
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Attempt at {self.created}"


class Submission(models.Model):
    key = models.CharField(
        max_length=64, primary_key=True, help_text="A digest of the user and the idempotency key."
    )
    # No foreign key: the submission may be the one that deletes its user.
    user_id = models.IntegerField()
    answered = models.DateTimeField(db_index=True)
    answer = models.BinaryField(help_text="Encrypted; only a repeat of the request can open it.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Submission at {self.answered}"
