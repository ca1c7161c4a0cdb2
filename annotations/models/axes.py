"""Semantic axes, and each book's course along them."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from annotations.models.books import Book
from annotations.models.fields import DIMENSIONS


class Axis(models.Model):
    """One version of an axis. Its vector never changes, so published scores stay put."""

    name = models.SlugField()
    version = models.PositiveIntegerField(default=1)
    is_current = models.BooleanField(default=True)
    encoder = models.CharField(max_length=200)
    positive_label = models.CharField(max_length=50)
    negative_label = models.CharField(max_length=50)
    positive_words = ArrayField(models.TextField())
    negative_words = ArrayField(models.TextField())
    vector = HalfVectorField(dimensions=DIMENSIONS)

    class Meta:
        ordering = ("id",)
        verbose_name_plural = "axes"
        constraints = (
            models.UniqueConstraint(fields=("name", "encoder", "version"), name="one_axis"),
            models.UniqueConstraint(
                fields=("name", "encoder"),
                condition=models.Q(is_current=True),
                name="one_current_axis",
            ),
        )

    def __str__(self) -> str:
        return self.name


class Arc(models.Model):
    book = models.ForeignKey(Book, models.CASCADE, related_name="arcs", db_index=False)
    axis = models.ForeignKey(Axis, models.PROTECT, related_name="arcs")
    scores = ArrayField(models.FloatField(), help_text="Each chunk's cosine with the axis.")
    curve = ArrayField(models.FloatField(), help_text="The scores, resampled and smoothed.")

    class Meta:
        ordering = ("book_id", "axis_id")
        constraints = (models.UniqueConstraint(fields=("book", "axis"), name="one_arc"),)

    def __str__(self) -> str:
        return f"{self.book}: {self.axis}"
