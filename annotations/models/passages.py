"""What can be searched: the chunks that a body is cut into, and turns of speech."""

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector, SearchVectorField
from django.db import models
from pgvector.django import HalfVectorField, HnswIndex

from annotations.models.books import Book
from annotations.models.fields import DIMENSIONS, Spanned
from annotations.models.quotations import Turn

# English stems with no stop list, or "to be or not to be" could not be found.
TEXT_SEARCH = "narrdb_english"
# Curly quotes, dashes and the like. Under the C locale, PostgreSQL takes them for letters.
TYPOGRAPHY = r"[\u00a0-\u00bf\u2000-\u206f]"


def _indexes(prefix: str) -> tuple[models.Index, ...]:
    return (
        HnswIndex(name=f"{prefix}_meaning", fields=["embedding"], opclasses=["halfvec_cosine_ops"]),
        GinIndex(name=f"{prefix}_words", fields=["words"]),
        models.Index(name=f"{prefix}_progress", fields=["progress"]),
    )


class Searchable(Spanned):
    text = models.TextField()
    progress = models.FloatField(default=0, help_text="Where its middle is in the body, 0 to 1.")
    # Unit length. Half precision halves the index and is far finer than the int8 encoder.
    embedding = HalfVectorField(dimensions=DIMENSIONS)
    words = models.GeneratedField(
        expression=SearchVector(
            models.Func(
                "text",
                models.Value(TYPOGRAPHY),
                models.Value(" "),
                models.Value("g"),
                function="regexp_replace",
                output_field=models.TextField(),
            ),
            config=TEXT_SEARCH,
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
