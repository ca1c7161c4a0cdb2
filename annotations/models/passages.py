"""What can be searched: the chunks that a body is cut into, and turns of speech."""

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from pgvector.django import HalfVectorField, HnswIndex

from analysis.languages import DEFAULT, LANGUAGES
from annotations.models.books import Book
from annotations.models.fields import DIMENSIONS, LanguageOfBook, Spanned
from annotations.models.quotations import Turn


def _indexes(prefix: str) -> tuple[models.Index, ...]:
    # A graph for each language, since a search never ranks two encoders' vectors together.
    graphs = (
        HnswIndex(
            name=f"{prefix}_meaning_{code}",
            fields=["embedding"],
            opclasses=["halfvec_cosine_ops"],
            condition=models.Q(language=code),
        )
        for code in LANGUAGES
    )
    return (
        *graphs,
        GinIndex(name=f"{prefix}_words", fields=["words"]),
        models.Index(name=f"{prefix}_progress", fields=["progress"]),
    )


class Searchable(Spanned):
    language = LanguageOfBook(db_default=DEFAULT.code)
    text = models.TextField()
    progress = models.FloatField(default=0, help_text="Where its middle is in the body, 0 to 1.")
    # Unit length. Half precision halves the index and is far finer than the int8 encoder.
    # It is null from a change of the library's model until the book is embedded again.
    embedding = HalfVectorField(dimensions=DIMENSIONS, null=True)
    words = models.GeneratedField(
        expression=models.Func(
            "language", "text", function="narrdb_lexemes", output_field=SearchVectorField()
        ),
        output_field=SearchVectorField(),
        db_persist=True,
    )

    class Meta:
        abstract = True


class Chunk(Searchable):
    book = models.ForeignKey(Book, models.CASCADE, related_name="chunks", db_index=False)
    position = models.PositiveIntegerField()

    class Meta:
        ordering = ("book_id", "position")
        constraints = (models.UniqueConstraint(fields=("book", "position"), name="one_chunk"),)
        indexes = _indexes("chunk")

    def __str__(self) -> str:
        return f"Chunk {self.position}"


class TurnVector(Searchable):
    """A turn's own words. Kept apart from `Turn`, whose rows every rerun may rewrite."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="+")
    turn = models.OneToOneField(Turn, models.CASCADE, primary_key=True, related_name="vector")

    class Meta:
        indexes = _indexes("turn")

    def __str__(self) -> str:
        return f"Vector of {self.turn}"
