"""Semantic axes, and each book's course along them."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from analysis.document.language import Pole, Seeds
from analysis.languages import DEFAULT
from annotations.models.books import Book
from annotations.models.fields import DIMENSIONS, NAME_LENGTH
from annotations.models.jobs import Job


class Poles(models.Model):
    name = models.SlugField()
    language = models.CharField(max_length=10, default=DEFAULT.code)
    encoder = models.CharField(max_length=200)
    positive_label = models.CharField(max_length=50)
    negative_label = models.CharField(max_length=50)
    positive_words = ArrayField(models.TextField())
    negative_words = ArrayField(models.TextField())

    class Meta:
        abstract = True

    @property
    def seeds(self) -> Seeds:
        return Seeds(
            self.name,
            Pole(self.positive_label, tuple(self.positive_words)),
            Pole(self.negative_label, tuple(self.negative_words)),
        )

    @property
    def words(self) -> list[str]:
        return [*self.positive_words, *self.negative_words]


class Axis(Poles):
    """One version of an axis. Its vector never changes, so published scores stay put."""

    class Construction(models.TextChoices):
        WORDS = "words", "bare seed words"
        CONTEXTS = "contexts", "sampled contexts"

    version = models.PositiveIntegerField(default=1)
    is_current = models.BooleanField(default=True)
    construction = models.CharField(max_length=10, choices=Construction, default=Construction.WORDS)
    vector = HalfVectorField(dimensions=DIMENSIONS)
    backend = models.CharField(max_length=10, blank=True, help_text="Of its encoder, if known.")
    # An axis of bare words may have these too, for comparison.
    sample = models.JSONField(default=dict, help_text="Where and how contexts were sampled.")
    context_vectors = models.BinaryField(default=b"", help_text="Each word's mean, as float32.")

    class Meta:
        ordering = ("id",)
        verbose_name_plural = "axes"
        constraints = (
            models.UniqueConstraint(
                fields=("name", "language", "encoder", "version"), name="one_axis"
            ),
            models.UniqueConstraint(
                fields=("name", "language", "encoder"),
                condition=models.Q(is_current=True),
                name="one_current_axis",
            ),
        )

    def __str__(self) -> str:
        return self.name


class AxisBuild(Poles, Job):
    """Sampling an axis's contexts, which takes minutes."""

    collection = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Empty for all.")
    contexts = models.PositiveIntegerField(help_text="The most for each word.")
    seed = models.PositiveIntegerField(default=0)
    compared = models.ForeignKey(
        Axis, models.CASCADE, null=True, related_name="+", help_text="If so, no version is added."
    )

    class Meta(Job.Meta):
        pass

    def __str__(self) -> str:
        return f"Contexts of {self.name}"


class PairSet(models.Model):
    """Sentence pairs that a user has given for every version of an axis to be tested on."""

    axis = models.SlugField()
    language = models.CharField(max_length=10, default=DEFAULT.code)
    encoder = models.CharField(max_length=200)
    title = models.CharField(max_length=NAME_LENGTH)
    pairs = models.JSONField(help_text="Each is a positive and a negative sentence.")
    vectors = models.BinaryField(help_text="Of those sentences in order, as float32.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ("id",)
        default_permissions = ()

    def __str__(self) -> str:
        return self.title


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
