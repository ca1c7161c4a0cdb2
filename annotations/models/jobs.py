"""Work on the corpus as a whole, which a worker does in the background."""

from django.conf import settings
from django.db import models


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1, while running.")
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)

    class Meta:
        abstract = True
        ordering = ("-id",)
        default_permissions = ()

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED


UNFINISHED = (Job.Status.QUEUED, Job.Status.RUNNING)
