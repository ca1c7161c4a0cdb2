"""Sets of speakers that other programs have predicted. They are nobody's labels."""

from django.conf import settings
from django.db import models

from annotations.models.books import Book
from annotations.models.entities import reference
from annotations.models.fields import NAME_LENGTH, SET_NAME_LENGTH, Spanned
from annotations.models.quotations import Turn

# What narrdb's own speakers are called beside the sets.
OWN_SET = "narrdb"


class PredictionSet(models.Model):
    """One program's speakers for one book."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="prediction_sets", db_index=False)
    name = models.CharField(max_length=SET_NAME_LENGTH)
    digest = models.CharField(max_length=64, help_text="Of its rows, by which it is adopted.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="Who imported it. Null for the command line.",
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("book_id", "name")
        constraints = (models.UniqueConstraint(fields=("book", "name"), name="one_prediction_set"),)

    def __str__(self) -> str:
        return self.name


class Prediction(Spanned):
    """A span and its speaker, as the set gives them."""

    class Match(models.TextChoices):
        NAME = "name"
        PART = "part", "part of a name"
        OVERLAP = "overlap"

    book = models.ForeignKey(Book, models.CASCADE, related_name="predictions")
    prediction_set = models.ForeignKey(
        PredictionSet, models.CASCADE, related_name="predictions", db_index=False
    )
    speaker = models.CharField(max_length=NAME_LENGTH, blank=True)
    confidence = models.FloatField(null=True)

    # `annotations.in_force.predictions` derives these from the cast.
    character = reference(null=True)
    matched_by = models.CharField(max_length=10, choices=Match, blank=True, db_default="")

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("prediction_set", "start_char", "end_char"), name="one_prediction"
            ),
        )

    def __str__(self) -> str:
        return self.speaker


class Opinion(models.Model):
    """The row by which a set names a turn's speaker. `annotations.in_force` derives it."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="opinions")
    prediction = models.ForeignKey(Prediction, models.CASCADE, related_name="opinions")
    differs = models.BooleanField(help_text="From narrdb's own speaker.")

    def __str__(self) -> str:
        return f"{self.turn}: {self.prediction}"
