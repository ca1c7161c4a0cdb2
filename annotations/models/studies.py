"""Analyses of many books, with their tables and charts. A finished one never changes."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from annotations.models.jobs import Job


class Study(Job):
    kind = models.CharField(max_length=30)
    parameters = models.JSONField(default=dict)
    collections = ArrayField(models.TextField(), default=list)
    chosen_books = ArrayField(models.TextField(), default=list, help_text="Slugs, beside those.")
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="reruns")

    books = ArrayField(
        models.TextField(), default=list, help_text="The slugs of those that it read."
    )
    summary = models.TextField(blank=True, help_text="What it found, in a few sentences.")
    notes = models.JSONField(default=list, help_text="What was left out, and why.")
    inputs = models.JSONField(default=dict, help_text="Digests of what the result depends on.")
    provenance = models.JSONField(default=dict)

    class Meta(Job.Meta):
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"Study {self.pk}"


class Part(models.Model):
    name = models.SlugField(db_index=False)
    caption = models.TextField()

    class Meta:
        abstract = True
        ordering = ("id",)
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=("study", "name"), name="one_%(class)s"),)

    def __str__(self) -> str:
        return self.name


class StudyTable(Part):
    study = models.ForeignKey(Study, models.CASCADE, related_name="tables", db_index=False)
    columns = models.JSONField(help_text="Pairs of a name and an SQL type.")
    size = models.PositiveIntegerField()
    rows = models.JSONField(help_text="An object for each row.")


class StudyChart(Part):
    study = models.ForeignKey(Study, models.CASCADE, related_name="charts", db_index=False)
    specification = models.JSONField(help_text="Vega-Lite, whose data are the study's tables.")
