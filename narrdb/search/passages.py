"""Find passages by meaning, by words, by both, or by likeness to another."""

from dataclasses import replace

from django.contrib.postgres.search import SearchQuery

from analysis.errors import UserError
from annotations.models import Book, Chunk, TurnVector
from annotations.models.passages import TEXT_SEARCH
from narrdb.pipeline.models import encoder
from narrdb.pipeline.vectors import as_array
from narrdb.search.filters import Filters
from narrdb.search.phrases import cut_matches, straightened
from narrdb.search.rankings import CANDIDATES, MAX_RESULTS, fused, matching, nearest
from narrdb.search.results import Passage, joined, passages

MEANING, WORDS, BOTH = MODES = ("meaning", "words", "both")
# Far more than the encoder reads of one text.
MAX_QUERY_LENGTH = 10_000
_FUSED_DEPTH = 100  # of each ranking: further down, a place adds next to nothing
_EVERYTHING = Filters()


def search(
    text: str,
    *,
    book: Book | None = None,
    limit: int = 10,
    mode: str = MEANING,
    filters: Filters = _EVERYTHING,
    candidates: int = CANDIDATES,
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
    if mode == WORDS:
        return _by_words(text, limit, filters)
    rows = filters.rows()
    depth = limit if mode == MEANING else max(limit, _FUSED_DEPTH)
    [vector] = encoder().embed([text])
    ranking = nearest(rows, vector, depth, is_filtered=not filters.keeps_all, candidates=candidates)
    if mode == BOTH:
        ranking = fused([ranking, matching(rows, _word_query(text, mode), depth)], limit)
    return passages(ranking, in_turns=filters.in_turns)


def more_like(
    book: Book, offset: int, *, limit: int = 10, filters: Filters = _EVERYTHING
) -> list[Passage]:
    """Those nearest in meaning to the chunk or turn at this offset, which is left out."""
    _check_limit(limit)
    source = _at(book, offset, filters)
    rows = filters.rows().exclude(
        book=book, start_char__lt=source.end_char, end_char__gt=source.start_char
    )
    ranking = nearest(rows, as_array(source.embedding), limit, is_filtered=not filters.keeps_all)
    return passages(ranking, in_turns=filters.in_turns)


def passage_at(book: Book, offset: int, filters: Filters = _EVERYTHING) -> Passage:
    """The one that `more_like` starts from."""
    source = _at(book, offset, filters)
    return passages([(source.pk, 1.0)], in_turns=isinstance(source, TurnVector))[0]


def word_config(mode: str) -> str:
    """Beside a search by meaning, the text is a description whose small words need not match."""
    return TEXT_SEARCH if mode == WORDS else "english"


def _word_query(text: str, mode: str) -> SearchQuery:
    return SearchQuery(straightened(text), config=word_config(mode), search_type="websearch")


def _by_words(text: str, limit: int, filters: Filters) -> list[Passage]:
    rows, query = filters.rows(), _word_query(text, WORDS)
    found = passages(matching(rows, query, limit), in_turns=filters.in_turns)
    if filters.in_turns or len(found) == limit:
        return found
    return found + joined(cut_matches(rows, text, query, limit - len(found)))


def _at(book: Book, offset: int, filters: Filters) -> Chunk | TurnVector:
    here = {"book": book, "start_char__lte": offset, "end_char__gt": offset}
    turn = TurnVector.objects.filter(**here).first() if filters.in_turns else None
    # An offset may fall in the white space between two chunks.
    source = turn or book.chunks.filter(end_char__gt=offset).first()
    if source is None or offset < book.body_start:
        raise UserError(f"{book} has no analysed passage at the offset {offset}.")
    return source


def _check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_RESULTS:
        raise UserError(f"The limit must be between 1 and {MAX_RESULTS:,}.")
