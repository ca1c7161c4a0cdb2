"""A stored book's chunks, chapters and segments, as spans of its body."""

from collections.abc import Sequence
from dataclasses import replace

from analysis.document.arrays import Floats
from analysis.document.spans import Span
from analysis.readers.document import Section
from analysis.structure.segments import cut_segments, segment_vectors
from annotations.in_force.sections import as_sections
from annotations.models import Book, Chunk
from narrdb.pipeline.vectors import read_vectors


def sections_of(book: Book) -> list[Section]:
    """Return the sections in the body, each cut down to its part of it."""
    start, end = book.body
    inside = as_sections(book.sections.filter(start_char__lt=end, end_char__gt=start))
    return [replace(one, span=one.span.clipped(book.body)) for one in inside]


def segments_of(book: Book) -> list[Span]:
    sections = [one.span for one in sections_of(book) if one.span.start < one.span.end]
    chunks = [Span(*row) for row in book.inside(book.chunks.values_list("start_char", "end_char"))]
    return cut_segments(chunks, sections, are_scenes=book.form != Book.Form.PROSE)


def vectors_of(book_id: int, spans: Sequence[Span]) -> Floats:
    return segment_vectors(
        spans, _chunks(book_id), read_vectors(Chunk.objects.filter(book=book_id))
    )


def _chunks(book_id: int) -> list[Span]:
    spans = Chunk.objects.filter(book=book_id).values_list("start_char", "end_char")
    return [Span(*span) for span in spans]
