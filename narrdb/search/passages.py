"""Find passages by meaning, by words, by both, or by likeness to another."""

from dataclasses import replace
from typing import Any

from django.db.models import Q, QuerySet

from analysis.document.arrays import Floats
from analysis.errors import UserError
from annotations.compiled import compiled_values
from annotations.languages import language_name, usual_language
from annotations.models import Book, Chunk, TurnVector
from narrdb.pipeline.models import MAX_QUERY_LENGTH, embedded_unlike, encoder, encoder_identity
from narrdb.pipeline.vectors import as_array
from narrdb.search.filters import Filters
from narrdb.search.full_text import (
    BOTH,
    MEANING,
    MODES,
    WORDS,
    QueryParser,
    content_words,
    cut_matches,
)
from narrdb.search.rankings import (
    CANDIDATES,
    MAX_RESULTS,
    Passage,
    Ranking,
    matching,
    nearest,
    nearest_by_signs,
    read_chunk_pairs,
    read_passages,
    reciprocal_rank_fusion,
)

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
    """Return one ranking for each language, one after another, with `limit` passages between them.

    By meaning, the score is the cosine with the text, in the space of that language's encoder.
    """
    if not text.strip() or len(text) > MAX_QUERY_LENGTH or "\0" in text:
        raise UserError(f"Give 1 to {MAX_QUERY_LENGTH:,} characters of text to search for.")
    if mode not in MODES:
        raise UserError(f"The mode is one of {', '.join(MODES)}, not {mode!r}.")
    _check_limit(limit)
    # A command's argument may hold bytes that are not Unicode, which the tokenizer refuses.
    text = text.encode(errors="replace").decode()
    filters = replace(filters, book=book.slug) if book else filters
    rankings = [
        _ranked(text, limit, mode, replace(filters, language=language), candidates)
        for language in _likeliest_first(filters.languages(), text)
    ]
    return _shared(rankings, limit)


def more_like(
    book: Book, offset: int, *, limit: int = 10, filters: Filters = _EVERYTHING
) -> list[Passage]:
    """Return the passages nearest in meaning to the chunk or turn at this offset, without it.

    They are in its language, since its vector means nothing to another encoder.
    """
    _check_limit(limit)
    source = _at(book, offset, filters)
    if filters.language not in ("", book.language) or (
        (held := filters.languages()) and book.language not in held
    ):
        raise UserError(
            f"A passage in {language_name(book.language)} can be compared only with others in "
            "that language; search for its text instead."
        )
    same = Q(book=book, start_char__lt=source.end_char, end_char__gt=source.start_char)
    # A tale shares no words with the turns inside it.
    same = Q(pk=source.pk) if isinstance(source, TurnVector) else same
    filters = replace(filters, language=book.language)
    rows = filters.rows().exclude(same)
    _check_comparable(rows, book.language)
    _check_comparable(book.chunks.all(), book.language)
    ranking = _nearest(rows, as_array(source.embedding), limit, filters, CANDIDATES)
    return read_passages(ranking, in_turns=filters.in_turns)


def passage_at(book: Book, offset: int, filters: Filters = _EVERYTHING) -> Passage:
    """Return the passage that `more_like` starts from."""
    source = _at(book, offset, filters)
    return read_passages([(source.pk, 1.0)], in_turns=isinstance(source, TurnVector))[0]


def _likeliest_first(languages: list[str], text: str) -> list[str]:
    """The text's own language, as far as its stop words tell, and otherwise the library's."""
    if len(languages) < 2:
        return languages
    usual = usual_language()
    return sorted(languages, key=lambda code: (content_words(text, code), code != usual))


def _shared(rankings: list[list[Passage]], limit: int) -> list[Passage]:
    """Each gets an equal share, since their scores cannot say which deserves more."""
    places = sorted(
        (place, which) for which, own in enumerate(rankings) for place in range(len(own))
    )
    kept = sorted((which, place) for place, which in places[:limit])
    return [rankings[which][place] for which, place in kept]


def _ranked(text: str, limit: int, mode: str, filters: Filters, candidates: int) -> list[Passage]:
    if mode == WORDS:
        return _by_words(text, limit, filters)
    rows = filters.rows()
    _check_comparable(rows, filters.language)
    depth = limit if mode == MEANING else max(limit, _FUSED_DEPTH)
    [vector] = encoder(filters.language).embed([text])
    ranking = _nearest(rows, vector, depth, filters, candidates)
    if mode == BOTH:
        query = QueryParser(filters.language, has_stop_list=True).query(text)
        ranking = reciprocal_rank_fusion([ranking, matching(rows, query, depth)], limit)
    return read_passages(ranking, in_turns=filters.in_turns)


def _nearest(
    rows: QuerySet[Any], vector: Floats, limit: int, filters: Filters, candidates: int
) -> Ranking:
    is_whole = filters.keeps_all and not filters.in_turns
    if is_whole and (found := nearest_by_signs(rows, filters.language, vector, limit, candidates)):
        return found
    return nearest(rows, vector, limit, is_filtered=not filters.keeps_all, candidates=candidates)


def _by_words(text: str, limit: int, filters: Filters) -> list[Passage]:
    rows, parser = filters.rows(), QueryParser(filters.language)
    found = read_passages(matching(rows, parser.query(text), limit), in_turns=filters.in_turns)
    if filters.in_turns or len(found) == limit:
        return found
    return found + read_chunk_pairs(cut_matches(rows, text, parser, limit - len(found)))


def _at(book: Book, offset: int, filters: Filters) -> Chunk | TurnVector:
    here = {"book": book, "start_char__lte": offset, "end_char__gt": offset}
    innermost = TurnVector.objects.filter(**here).order_by("-start_char", "-end_char")
    turn = innermost.first() if filters.in_turns else None
    # An offset may fall in the white space between two chunks.
    source = turn or book.chunks.filter(end_char__gt=offset).first()
    if source is None or offset < book.body_start:
        raise UserError(f"{book} has no analysed passage at the offset {offset}.")
    return source


def _check_comparable(rows: QuerySet[Any], language: str) -> None:
    others = [pk for (pk,) in _embedded_unlike(language=language, **encoder_identity(language))]
    if others and rows.filter(book__in=others).exists():
        raise UserError(
            "Some of these books have vectors from another encoder than the library's. Wait until "
            "they are embedded again, by a worker or `narrdb rerun`, or search by words."
        )


@compiled_values
def _embedded_unlike(*, language: str, **identity: str) -> QuerySet[Book, Any]:
    return embedded_unlike(identity, language).order_by().values_list("pk")


def _check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_RESULTS:
        raise UserError(f"The limit must be between 1 and {MAX_RESULTS:,}.")
