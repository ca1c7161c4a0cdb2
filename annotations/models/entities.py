"""The people and places of a book, and the words that refer to them."""

from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models

from annotations.models.books import Book
from annotations.models.fields import NAME_LENGTH, Gender, Source, Spanned


class Entity(models.Model):
    """Somebody or something in one book. Its id and name outlast reruns."""

    class Type(models.TextChoices):
        PER = "PER", "person"
        FAC = "FAC", "facility"
        GPE = "GPE", "town or country"
        LOC = "LOC", "location"
        VEH = "VEH", "vehicle"
        ORG = "ORG", "organisation"
        TIME = "TIME", "time"

    book = models.ForeignKey(Book, models.CASCADE, related_name="entities", db_index=False)
    type = models.CharField(max_length=4, choices=Type, default=Type.PER)
    name = models.CharField(max_length=NAME_LENGTH)
    aliases = ArrayField(models.TextField(), default=list, blank=True)

    model_gender = models.CharField(max_length=10, choices=Gender, default=Gender.UNKNOWN)

    # In force: `annotations.labelling.in_force` derives these from the prediction and the labels.
    gender = models.CharField(max_length=10, choices=Gender, default=Gender.UNKNOWN)
    gender_source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    gender_disputed = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "entities"
        constraints = (models.UniqueConstraint(fields=("book", "name"), name="one_name"),)

    def __str__(self) -> str:
        return self.name


class CharacterManager(models.Manager["Character"]):
    def get_queryset(self) -> models.QuerySet["Character"]:
        return super().get_queryset().filter(type=Entity.Type.PER)


class Character(Entity):
    """The entities that are people."""

    objects: ClassVar[CharacterManager] = CharacterManager()

    class Meta:
        proxy = True


class Mention(Spanned):
    class Form(models.TextChoices):
        NAME = "name"
        NOUN = "noun"
        PRONOUN = "pronoun"

    book = models.ForeignKey(Book, models.CASCADE, related_name="mentions", db_index=False)
    text = models.TextField()
    type = models.CharField(max_length=4, choices=Entity.Type)
    form = models.CharField(max_length=10, choices=Form)
    entity = models.ForeignKey(Entity, models.SET_NULL, null=True, related_name="mentions")

    class Meta:
        ordering = ("book_id", "start_char", "end_char")
        constraints = (
            models.UniqueConstraint(fields=("book", "start_char", "end_char"), name="one_mention"),
        )

    def __str__(self) -> str:
        return self.text
