"""The people and places of a book, the words that mention them, and its events."""

from typing import Any, ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models

from annotations.models.attached_words import AttachedWordsField
from annotations.models.books import Book
from annotations.models.fields import NAME_LENGTH, Gender, Source, Spanned


class Entity(models.Model):
    """Somebody or something in one book.

    A row is never deleted, so its id outlasts any rerun. One that the model no longer finds, or
    that people have merged into another, is only taken off the list.
    """

    class Type(models.TextChoices):
        PER = "PER", "person"
        FAC = "FAC", "facility"
        GPE = "GPE", "town or country"
        LOC = "LOC", "location"
        VEH = "VEH", "vehicle"
        ORG = "ORG", "organisation"
        TIME = "TIME", "time"
        NONE = "NONE", "no character or place"

    MENTION_TYPES = tuple(kind for kind in Type.values if kind != "NONE")

    class Rank(models.TextChoices):
        MAJOR = "major"
        INTERMEDIATE = "intermediate"
        MINOR = "minor"

    book = models.ForeignKey(Book, models.CASCADE, related_name="entities", db_index=False)
    original_name = models.CharField(max_length=NAME_LENGTH)

    is_in_script = models.BooleanField(default=False)
    script_gender = models.CharField(max_length=10, choices=Gender, blank=True)
    is_found = models.BooleanField(default=False, help_text="By the latest run.")
    model_type = models.CharField(max_length=4, choices=Type, default=Type.PER)
    model_aliases = ArrayField(models.TextField(), default=list, blank=True)
    model_gender = models.CharField(max_length=10, choices=Gender, default=Gender.UNKNOWN)
    gender_confidence = models.FloatField(null=True, help_text="The model's, in its own guess.")
    model_is_narrator = models.BooleanField(default=False)
    # By these a rerun knows them again. They stay as the last run found them that had no label
    # on them, so that nothing learned from a label outlasts its undoing.
    anchor_names = ArrayField(models.TextField(), default=list, blank=True)
    anchor_is_narrator = models.BooleanField(default=False)
    anchor_offsets = ArrayField(
        models.PositiveIntegerField(), db_default=[], help_text="One in each of their works."
    )
    rank = models.CharField(max_length=12, choices=Rank, default=Rank.MINOR)

    # In force: `annotations.in_force.cast` derives these from the prediction and the labels.
    is_listed = models.BooleanField(default=True)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="merged")
    type = models.CharField(max_length=4, choices=Type, default=Type.PER)
    name = models.CharField(max_length=NAME_LENGTH)
    aliases = ArrayField(models.TextField(), default=list, blank=True)
    gender = models.CharField(max_length=10, choices=Gender, default=Gender.UNKNOWN)
    gender_source = models.CharField(max_length=10, choices=Source, default=Source.MODEL)
    gender_disputed = models.BooleanField(default=False)
    is_narrator = models.BooleanField(default=False)
    # A unique constraint can be partial or deferred, and this one must be both.
    listed_name = models.GeneratedField(
        expression=models.Case(models.When(is_listed=True, then="name")),
        output_field=models.CharField(max_length=NAME_LENGTH, null=True),
        db_persist=True,
    )

    class Meta:
        verbose_name_plural = "entities"
        constraints = (
            models.UniqueConstraint(
                fields=("book", "listed_name"),
                name="one_name",
                deferrable=models.Deferrable.DEFERRED,
            ),
        )

    def __str__(self) -> str:
        return self.name


def reference(**options: Any) -> "models.ForeignKey[Any, Any]":
    """Return a field by which a row of results names an entity of its own book.

    Such an entity goes only with that book, so the row cannot dangle. A constraint would need an
    index, or else would read the whole library's rows for each entity of a deleted book.
    """
    options |= {"related_name": "+", "db_index": False, "db_constraint": False}
    return models.ForeignKey(Entity, models.DO_NOTHING, **options)


class CharacterManager(models.Manager["Character"]):
    def get_queryset(self) -> models.QuerySet["Character"]:
        return super().get_queryset().filter(type=Entity.Type.PER, is_listed=True)


class Character(Entity):
    """The listed entities that are people."""

    objects: ClassVar[CharacterManager] = CharacterManager()

    class Meta:
        proxy = True


class CastQuestion(models.Model):
    """The model's doubt whether two characters are one person, or one character is two people.

    A row outlasts the run that asked it, so an answer that crosses a rerun still finds it.
    """

    book = models.ForeignKey(Book, models.CASCADE, related_name="cast_questions")
    character = reference()
    other = reference(
        null=True, help_text="Who would remain after a merge. Null in a question about a split."
    )
    names = ArrayField(models.TextField(), default=list, help_text="Those to be split off.")
    probability = models.FloatField(help_text="That the answer is yes.")
    quotations = models.PositiveIntegerField(help_text="How many are at stake.")
    passages = models.JSONField(help_text="For each of the two sides, spans of some mentions.")
    is_current = models.BooleanField(default=True, help_text="Whether the latest run asks it.")

    def __str__(self) -> str:
        return f"Is {self.character} {self.other or 'two people'}?"

    @property
    def kind(self) -> str:
        return "same_person" if self.other_id else "two_people"

    @property
    def gain(self) -> float:
        """The number of quotations that an answer is expected to mend."""
        return self.probability * self.quotations

    @property
    def matters(self) -> bool:
        """Whether to answer it before reviewing speakers, whose labels mend about one each."""
        return self.gain >= 1


class MentionManager(models.Manager["Mention"]):
    def get_queryset(self) -> models.QuerySet["Mention"]:
        return super().get_queryset().exclude(type=Entity.Type.NONE)


class Mention(Spanned):
    """One that people have removed keeps its row, with the type NONE, for an undo to restore."""

    class Form(models.TextChoices):
        NAME = "name"
        NOUN = "noun"
        PRONOUN = "pronoun"

    book = models.ForeignKey(Book, models.CASCADE, related_name="mentions", db_index=False)
    text = models.TextField()
    form = models.CharField(max_length=10, choices=Form)
    confidence = models.FloatField(null=True, help_text="Null where only a label keeps it.")
    attributes = AttachedWordsField(
        null=True,
        help_text="The words attached to it: lists of role, lemma, start, end and negation.",
    )
    model_type = models.CharField(max_length=4, choices=Entity.Type)
    model_entity = reference(null=True)

    # In force: `annotations.in_force.mentions` derives these from the prediction and the labels.
    type = models.CharField(max_length=4, choices=Entity.Type)
    entity = models.ForeignKey(Entity, models.DO_NOTHING, null=True, related_name="mentions")
    source = models.CharField(max_length=10, choices=Source, db_default=Source.MODEL)

    objects: ClassVar[MentionManager] = MentionManager()
    with_removed: ClassVar[models.Manager["Mention"]] = models.Manager()

    class Meta:
        ordering = ("book_id", "start_char", "end_char")
        constraints = (
            models.UniqueConstraint(fields=("book", "start_char", "end_char"), name="one_mention"),
        )

    def __str__(self) -> str:
        return self.text


class Event(Spanned):
    """A word that tells of something which really happens in the story."""

    pk = models.CompositePrimaryKey("book_id", "start_char")
    book = models.ForeignKey(Book, models.CASCADE, related_name="events", db_index=False)
    text = models.TextField()
    lemma = models.TextField()

    class Meta:
        ordering = ("book_id", "start_char")

    def __str__(self) -> str:
        return self.text
