"""The passages that a book's body is cut into, with their vectors."""

from django.db import models
from pgvector.django import HalfVectorField, HnswIndex

from annotations.models.books import Book
from annotations.models.fields import DIMENSIONS, Spanned


class Chunk(Spanned):
    book = models.ForeignKey(Book, models.CASCADE, related_name="chunks", db_index=False)
    position = models.PositiveIntegerField()
    text = models.TextField()
    # Unit length. Half precision halves the index and is far finer than the int8 encoder.
    embedding = HalfVectorField(dimensions=DIMENSIONS)

    class Meta:
        ordering = ("book_id", "position")
        constraints = (models.UniqueConstraint(fields=("book", "position"), name="one_chunk"),)
        indexes = (
            HnswIndex(name="chunk_meaning", fields=["embedding"], opclasses=["halfvec_cosine_ops"]),
        )

    def __str__(self) -> str:
        return f"Chunk {self.position}"
