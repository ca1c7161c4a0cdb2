"""The words that refer to somebody or something, and those that tell of an event."""

from django.db import models

from annotations.models.books import Book
from annotations.models.entities import Entity
from annotations.models.fields import Source, Spanned


class Mention(Spanned):
    class Form(models.TextChoices):
        NAME = "name"
        NOUN = "noun"
        PRONOUN = "pronoun"

    book = models.ForeignKey(Book, models.CASCADE, related_name="mentions", db_index=False)
    text = models.TextField()
    form = models.CharField(max_length=10, choices=Form)
    confidence = models.FloatField(null=True, help_text="Null where only a label keeps it.")
    attributes = models.JSONField(
        null=True, help_text="The words attached to it: lists of role, lemma, start and end."
    )
    model_type = models.CharField(max_length=4, choices=Entity.Type)
    model_entity = models.ForeignKey(
        Entity, models.DO_NOTHING, null=True, related_name="+", db_index=False
    )

    # In force: `annotations.labelling.mentions` derives these from the prediction and the labels.
    type = models.CharField(max_length=4, choices=Entity.Type)
    entity = models.ForeignKey(Entity, models.DO_NOTHING, null=True, related_name="mentions")
    source = models.CharField(max_length=10, choices=Source, db_default=Source.MODEL)

    class Meta:
        ordering = ("book_id", "start_char", "end_char")
        constraints = (
            models.UniqueConstraint(fields=("book", "start_char", "end_char"), name="one_mention"),
        )

    def __str__(self) -> str:
        return self.text


class Event(Spanned):
    """A word that tells of something which really happens in the story."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="events", db_index=False)
    text = models.TextField()
    lemma = models.TextField()

    class Meta:
        ordering = ("book_id", "start_char")
        constraints = (models.UniqueConstraint(fields=("book", "start_char"), name="one_event"),)

    def __str__(self) -> str:
        return self.text
