"""What people have said about a book. No rerun writes here."""

from typing import Any

from django.conf import settings
from django.db import models

from analysis.spans import Span
from annotations.models.books import Book
from annotations.models.entities import Entity
from annotations.models.fields import Source


class LabelQuerySet(models.QuerySet["Label"]):
    def standing(self) -> "LabelQuerySet":
        """Each person's last word on each thing, oldest first."""
        return self.filter(superseded_by__isnull=True, withdraws=False).order_by("id")


class Label(models.Model):
    """One person's statement about a span or a character.

    Rows are only ever added: a trigger refuses updates, and deletes other than a whole book's.
    A label is anchored to offsets, never to a predicted span, so that no rerun can orphan it.
    """

    class Kind(models.TextChoices):
        SPEAKER = "speaker"
        QUOTATION = "quotation"
        GENDER = "gender"
        NAME = "name"
        ALIAS = "alias"
        MERGE = "merge"
        NARRATOR = "narrator"
        CAST = "cast"

    ON_THE_CAST = (Kind.GENDER, Kind.NAME, Kind.ALIAS, Kind.MERGE, Kind.NARRATOR, Kind.CAST)

    book = models.ForeignKey(Book, models.PROTECT, related_name="labels", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="labels")
    role = models.CharField(
        max_length=10,
        choices=[(role.value, role.label) for role in (Source.ANNOTATOR, Source.CURATOR)],
        help_text="The author's role when the label was made.",
    )
    created = models.DateTimeField(auto_now_add=True)
    kind = models.CharField(max_length=12, choices=Kind)

    subject = models.TextField(
        blank=True, help_text="Labels on the cast that share a kind and a subject are rivals."
    )
    start_char = models.PositiveIntegerField(null=True)
    end_char = models.PositiveIntegerField(null=True)
    stretches = models.JSONField(default=list, help_text="The speech inside the span.")
    entity = models.ForeignKey(Entity, models.PROTECT, null=True, related_name="labels")

    value = models.TextField(help_text="For a character, the name they had at the time.")
    value_entity = models.ForeignKey(Entity, models.PROTECT, null=True, related_name="named_by")
    details = models.JSONField(default=dict, help_text="A cast member's aliases and gender.")
    withdraws = models.BooleanField(default=False, help_text="It only takes back the one before.")
    supersedes = models.OneToOneField(
        "self", models.DO_NOTHING, null=True, related_name="superseded_by"
    )

    objects = LabelQuerySet.as_manager()

    class Meta:
        ordering = ("-id",)
        indexes = (models.Index(fields=("book", "kind", "start_char"), name="label_offset"),)
        constraints = (
            models.CheckConstraint(
                name="label_has_subject",
                condition=~models.Q(subject="")
                | models.Q(start_char__isnull=False, end_char__isnull=False),
            ),
        )

    def __str__(self) -> str:
        return f"{self.kind}: {self.value}"

    @property
    def statement(self) -> dict[str, Any]:
        """The fields that say what it is about and what it says."""
        names = ("subject", "start_char", "end_char", "stretches", "entity_id")
        return {
            name: getattr(self, name) for name in (*names, "value", "value_entity_id", "details")
        }

    @property
    def span(self) -> Span:
        """The labelled span; empty for a label on a character."""
        return Span(self.start_char or 0, self.end_char or 0)
