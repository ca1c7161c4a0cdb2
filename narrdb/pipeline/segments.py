"""A stored book's chunks, chapters and segments, as spans of its body."""

from collections.abc import Sequence

from analysis.document.arrays import Floats
from analysis.document.spans import Span
from analysis.places.resolution import scene_settings
from analysis.structure.segments import cut_segments, segment_vectors
from annotations.models import Book, Chunk, Section
from narrdb.pipeline.vectors import read_vectors


def sections_of(book: Book) -> list[tuple[Section, Span]]:
    """Those in the body, each with its part of it."""
    start, end = book.body
    inside = book.sections.filter(start_char__lt=end, end_char__gt=start)
    return [(one, Span(one.start_char, one.end_char).clipped(book.body)) for one in inside]


def scenes_of(book: Book) -> list[tuple[Section, Span, str]]:
    """The same, with where a script's headings set each."""
    sections = sections_of(book)
    headings = ((one.title, one.place) for one, _ in sections)
    found = scene_settings(headings, is_screenplay=book.form == Book.Form.SCREENPLAY)
    return [(*section, setting) for section, setting in zip(sections, found, strict=True)]


def segments_of(book: Book) -> list[Span]:
    sections = [span for _, span in sections_of(book) if span.start < span.end]
    return cut_segments(_chunks(book.pk), sections, are_scenes=book.form != Book.Form.PROSE)


def vectors_of(book_id: int, spans: Sequence[Span]) -> Floats:
    return segment_vectors(
        spans, _chunks(book_id), read_vectors(Chunk.objects.filter(book=book_id))
    )


def _chunks(book_id: int) -> list[Span]:
    spans = Chunk.objects.filter(book=book_id).values_list("start_char", "end_char")
    return [Span(*span) for span in spans]
