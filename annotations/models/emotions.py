"""Lexicons that users add, and what the emotion stage finds with those and the built-in ones."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Lower

from annotations.models.books import Book
from annotations.models.entities import reference

LEXICON_NAME_LENGTH = 50


class Lexicon(models.Model):
    """Its entries are in no view and no export: their terms may forbid passing them on."""

    name = models.CharField(max_length=LEXICON_NAME_LENGTH)
    language = models.CharField(max_length=10)
    dimensions = ArrayField(models.TextField())
    scale = ArrayField(models.FloatField(), help_text="The ends of the file's own.")
    size = models.PositiveIntegerField()
    entries = models.JSONField(help_text="For each word or phrase, its scores from 0 to 1.")
    digest = models.CharField(max_length=16)
    is_default = models.BooleanField(default=False)
    added = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ("id",)
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(Lower("name"), "language", name="one_lexicon"),
            models.UniqueConstraint(
                fields=("language",),
                condition=models.Q(is_default=True),
                name="one_default_lexicon",
            ),
        )

    def __str__(self) -> str:
        return self.name


class Scored(models.Model):
    lexicon = models.CharField(max_length=LEXICON_NAME_LENGTH)
    dimension = models.CharField(max_length=10)
    coverage = models.FloatField(help_text="The share of the words that count.")
    curve = ArrayField(models.FloatField())

    class Meta:
        abstract = True
        ordering = ("id",)
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.dimension} by {self.lexicon}"


class Dynamics(Scored):
    book = models.ForeignKey(Book, models.CASCADE, related_name="dynamics")
    voice_kind = models.CharField(max_length=10)
    speaker = reference(null=True)
    tokens = models.PositiveIntegerField()
    metrics = models.JSONField()


class StoryShape(Scored):
    book = models.ForeignKey(Book, models.CASCADE, related_name="shapes")
    accumulated = ArrayField(models.FloatField(), help_text="The curve before smoothing.")
    shape = models.CharField(max_length=20)
    nearest = models.CharField(max_length=20)
    fit = models.FloatField()
    p = models.FloatField()
