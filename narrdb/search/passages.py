"""Find passages by meaning, by words, by both, or by likeness to another."""

from dataclasses import dataclass, replace
from typing import Any

from django.contrib.postgres.search import SearchQuery
from django.db.models import F, QuerySet, TextField, Value

from analysis.encoder.base import Floats
from analysis.errors import UserError
from annotations.models import Book, Chunk, TurnVector
from annotations.models.passages import TEXT_SEARCH
from narrdb.pipeline.models import encoder
from narrdb.pipeline.vectors import as_array
from narrdb.search.filters import Filters
from narrdb.search.rankings import MAX_RESULTS, Ranking, fused, matching, nearest

MEANING, WORDS, BOTH = MODES = ("meaning", "words", "both")
# Far more than the encoder reads of one text.
MAX_QUERY_LENGTH = 10_000
_FUSED_DEPTH = 100  # of each ranking: further down, a place adds next to nothing
_EVERYTHING = Filters()


@dataclass(frozen=True)
class Passage:
    book: str
    title: str
    position: int  # of the chunk or the turn
    start_char: int
    end_char: int
    text: str
    score: float
    speaker: str | None  # of a turn


def search(
    text: str,
    *,
    book: Book | None = None,
    limit: int = 10,
    mode: str = MEANING,
    filters: Filters = _EVERYTHING,
) -> list[Passage]:
    """The best passages first. By meaning, the score is the cosine with the text."""
    if not text.strip() or len(text) > MAX_QUERY_LENGTH or "\0" in text:
        raise UserError(f"Give 1 to {MAX_QUERY_LENGTH:,} characters of text to search for.")
    if mode not in MODES:
        raise UserError(f"The mode is one of {', '.join(MODES)}, not {mode!r}.")
    _check_limit(limit)
    # A command's argument may hold bytes that are not Unicode, which the tokenizer refuses.
    text = text.encode(errors="replace").decode()
    filters = replace(filters, book=book.slug) if book else filters
    rows = filters.rows()
    if mode == WORDS:
        return _passages(filters, matching(rows, word_query(text, mode), limit))
    depth = limit if mode == MEANING else max(limit, _FUSED_DEPTH)
    ranking = nearest(rows, encoder().embed([text])[0], depth, is_filtered=not filters.keeps_all)
    if mode == BOTH:
        ranking = fused([ranking, matching(rows, word_query(text, mode), depth)], limit)
    return _passages(filters, ranking)


def more_like(
    book: Book, offset: int, *, limit: int = 10, filters: Filters = _EVERYTHING
) -> list[Passage]:
    """Those nearest in meaning to the chunk or turn at this offset, which is left out."""
    _check_limit(limit)
    rows = filters.rows()
    here = {"book": book, "start_char__lte": offset, "end_char__gt": offset}
    source = rows.model.objects.filter(**here).first() or book.chunks.filter(**here).first()
    if source is None:
        raise UserError(f"{book} has no analysed passage at the offset {offset}.")
    vector: Floats = as_array(source.embedding)
    ranking = nearest(rows.exclude(**here), vector, limit, is_filtered=not filters.keeps_all)
    return _passages(filters, ranking)


def word_query(text: str, mode: str) -> SearchQuery:
    """Beside a search by meaning, the text is a description whose small words need not match."""
    return SearchQuery(
        text, config=TEXT_SEARCH if mode == WORDS else "english", search_type="websearch"
    )


def _check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_RESULTS:
        raise UserError(f"The limit must be between 1 and {MAX_RESULTS:,}.")


def _passages(filters: Filters, ranking: Ranking) -> list[Passage]:
    rows: QuerySet[Any]
    if filters.in_turns:
        rows = TurnVector.objects.annotate(
            position=F("turn__position"), by=F("turn__speaker__name")
        )
    else:
        rows = Chunk.objects.order_by().annotate(by=Value(None, TextField()))
    columns = (
        "pk",
        "book__slug",
        "book__title",
        "position",
        "start_char",
        "end_char",
        "text",
        "by",
    )
    scores = dict(ranking)
    found = {
        pk: Passage(slug, title, position, start, end, text, scores[pk], by)
        for pk, slug, title, position, start, end, text, by in rows.filter(
            pk__in=scores
        ).values_list(*columns)
    }
    # A book may have been deleted since.
    return [found[pk] for pk in scores if pk in found]
