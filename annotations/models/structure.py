"""The parts that passages play in a story."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from analysis.languages import DEFAULT
from annotations.models.books import Book
from annotations.models.fields import Source, Spanned

CATEGORY_LENGTH = 40


class Category(models.Model):
    """One that users have defined, or their own examples for a built-in one."""

    name = models.CharField(max_length=CATEGORY_LENGTH)
    language = models.CharField(max_length=10, default=DEFAULT.code)
    examples = ArrayField(models.TextField())

    class Meta:
        ordering = ("id",)
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=("name", "language"), name="one_category"),)

    def __str__(self) -> str:
        return self.name


class Segment(Spanned):
    """A scene, or about a page of prose."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="segments", db_index=False)
    position = models.PositiveIntegerField()
    model_category = models.CharField(max_length=CATEGORY_LENGTH)
    confidence = models.FloatField()

    # In force: `annotations.kinds.structure` derives these from the prediction and the labels.
    category = models.CharField(max_length=CATEGORY_LENGTH)
    source = models.CharField(max_length=10, choices=Source, db_default=Source.MODEL)
    disputed = models.BooleanField(db_default=False)

    class Meta:
        ordering = ("book_id", "position")
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=("book", "start_char"), name="one_segment"),)

    def __str__(self) -> str:
        return f"Segment {self.position}"
