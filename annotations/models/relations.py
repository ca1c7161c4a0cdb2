"""Who is whose parent, child, spouse, sibling, servant or master."""

from typing import Self

from django.db import models

from analysis.document.characters import RELATION_KINDS
from annotations.models.books import Book
from annotations.models.entities import Entity, reference
from annotations.models.fields import Source


class RelationQuerySet(models.QuerySet["Relation"]):
    def among_characters(self) -> Self:
        """Those of two people who are in the cast."""
        return self.filter(
            character__is_listed=True,
            character__type=Entity.Type.PER,
            relative__is_listed=True,
            relative__type=Entity.Type.PER,
        )


class Relation(models.Model):
    """That `relative` is the `kind` of `character`. Its inverse has a row too."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="relations")
    kind = models.CharField(max_length=10, choices=[(kind, kind) for kind in RELATION_KINDS])

    model_character = reference(null=True)
    model_relative = reference(null=True)
    confidence = models.FloatField(
        null=True, help_text="Of the last run without a label on it; null if that did not find it."
    )
    # The passage that best shows it.
    start_char = models.PositiveIntegerField(null=True)
    end_char = models.PositiveIntegerField(null=True)
    text = models.TextField(blank=True)
    cue = models.CharField(max_length=10, blank=True)

    # In force: `annotations.in_force.relations` derives these from the prediction and the labels.
    # Both people are null where a merge has made the row a double, or a relation to oneself.
    character = reference(null=True)
    relative = reference(null=True)
    holds = models.BooleanField(default=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    disputed = models.BooleanField(default=False)

    objects = RelationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.relative} is {'' if self.holds else 'not '}{self.character}’s {self.kind}"
