"""The state of each stage of each book's analysis."""

from django.db import models

from annotations.models.books import Book


class StageRun(models.Model):
    """A stage's latest attempt, and where its stored result came from."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    book = models.ForeignKey(Book, models.CASCADE, related_name="runs", db_index=False)
    stage = models.CharField(max_length=30)
    position = models.PositiveSmallIntegerField(help_text="The stage's place in the pipeline.")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    progress = models.FloatField(default=0, help_text="From 0 to 1, while running.")
    attempts = models.PositiveSmallIntegerField(default=0, help_text="Since the last result.")
    error = models.TextField(blank=True)

    results = models.PositiveIntegerField(default=0, help_text="How many it has stored.")
    finished = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    inputs = models.JSONField(
        default=dict, help_text="What the result depends on. It is stale once these change."
    )
    provenance = models.JSONField(
        default=dict, help_text="How the result was computed, where that does not make it stale."
    )

    class Meta:
        ordering = ("book_id", "position")
        constraints = (models.UniqueConstraint(fields=("book", "stage"), name="one_run"),)

    def __str__(self) -> str:
        return self.stage


class ArrayStore(models.Model):
    """What the encoder pass keeps for later stages, so that a label never repeats it."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=30)
    data = models.BinaryField(help_text="Named arrays in safetensors format.")

    class Meta:
        constraints = (models.UniqueConstraint(fields=("book", "name"), name="one_array_store"),)

    def __str__(self) -> str:
        return self.name
