"""Who narrates where, to whom, and in which words."""

from django.db import models

from annotations.models.books import Book
from annotations.models.entities import reference
from annotations.models.fields import Source, Spanned


class Narration(Spanned):
    """A stretch of the body with one narrator and one recipient. A book's cover its body."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="narrations", db_index=False)

    # These follow the labels that the last run saw.
    model_narrator = reference(null=True)
    model_recipient = reference(null=True)
    tale_start = models.PositiveIntegerField(
        null=True, help_text="Of the teller's first words, if it is a tale or an inset letter."
    )

    # In force: `annotations.in_force.narrations` derives these from the prediction and the labels.
    narrator = reference(null=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    recipient = reference(null=True)
    recipient_source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    # A label on the whole book names the narrator of its sections, even of one that a tale fills.
    section_narrator = reference(null=True)
    section_source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)

    class Meta:
        ordering = ("book_id", "start_char")
        constraints = (
            models.UniqueConstraint(fields=("book", "start_char"), name="one_narration"),
        )

    def __str__(self) -> str:
        return f"Narration by {self.narrator or 'nobody in the story'}"

    @property
    def is_tale(self) -> bool:
        return self.tale_start is not None


class NarratedPassage(Spanned):
    """A stretch of the body between two quotations, inside one section and one `Narration`."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="narrated", db_index=False)
    text = models.TextField()
    words = models.PositiveIntegerField()

    class Meta:
        ordering = ("book_id", "start_char")
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(fields=("book", "start_char"), name="one_narrated_passage"),
        )

    def __str__(self) -> str:
        return self.text
