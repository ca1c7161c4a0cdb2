"""What each source says about a book, and who wrote it."""

from django.db import models

from annotations.models.books import Book
from annotations.models.fields import NAME_LENGTH, Gender


class Description(models.Model):
    """One source's metadata. Each is kept, so that importing again loses nothing of another."""

    class Origin(models.IntegerChoices):
        """A higher one outranks a lower."""

        FILE = 1
        CATALOGUE = 2
        SHEET = 3
        EDIT = 4

    book = models.ForeignKey(Book, models.CASCADE, related_name="descriptions", db_index=False)
    origin = models.PositiveSmallIntegerField(choices=Origin)
    facts = models.JSONField(default=dict)

    class Meta:
        ordering = ("book_id", "origin")
        constraints = (models.UniqueConstraint(fields=("book", "origin"), name="one_description"),)

    def __str__(self) -> str:
        return f"{self.get_origin_display()} on {self.book}"


class Authorship(models.Model):
    """One of a book's authors, as derived from its descriptions."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="authorships", db_index=False)
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=NAME_LENGTH)
    key = models.TextField(help_text="The same for every way of writing the name.")
    birth_year = models.IntegerField(null=True, blank=True)
    gender = models.CharField(max_length=10, choices=Gender, default=Gender.UNKNOWN)
    gender_source = models.CharField(max_length=10, blank=True)

    class Meta:
        ordering = ("book_id", "position")
        constraints = (models.UniqueConstraint(fields=("book", "position"), name="one_authorship"),)

    def __str__(self) -> str:
        return self.name
