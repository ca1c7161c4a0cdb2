"""Rank passages by nearest neighbours, by full text or by both, and read those of a ranking."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchRank
from django.db import connection, transaction
from django.db.models import F, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Substr
from pgvector import HalfVector
from pgvector.django import CosineDistance

from analysis.document.arrays import Floats
from annotations.compiled import Slot, compiled_values, each
from annotations.models import BookText, Chunk, Section, TurnVector
from narrdb.pipeline.vectors import NotEmbeddedError
from narrdb.search.full_text import ChunkPair
from narrdb.search.shortlists import shortlisted

Ranking = list[tuple[int, float]]  # rows' keys with their scores, best first
# The most that pgvector allows for `hnsw.ef_search`.
MAX_RESULTS = 1000
# Among a million chunks, 300 or fewer find under 95% of the ten true neighbours.
CANDIDATES = 400
# A shortlist is this share of the candidates, or so many chunks for each result if that is more.
_SHORTLISTED, _SHORTLISTED_EACH = 0.25, 4
# The index filters after choosing its candidates. So few rows are quicker to scan, and exact.
_FEW_ROWS = 40_000
_FUSION_OFFSET = 60  # as in Cormack, Clarke and Büttcher (2009)


@dataclass(frozen=True)
class Passage:
    """One result of a search."""

    book: str
    title: str
    author: str
    year: int | None
    language: str
    section: str | None  # the title of the chapter or scene in which it starts
    progress: float
    position: int  # of the chunk or the turn
    start_char: int
    end_char: int
    text: str
    speaker: str | None  # of a turn
    score: float


def nearest(
    rows: QuerySet[Any],
    vector: Floats,
    limit: int,
    *,
    is_filtered: bool,
    candidates: int = CANDIDATES,
) -> Ranking:
    """Return the nearest rows by cosine, by the HNSW index unless a filter leaves few.

    If that many rows exist, `limit` come back.
    """
    if is_filtered and rows.values("book")[: _FEW_ROWS + 1].count() <= _FEW_ROWS:
        return nearest_exactly(rows, vector, limit)
    with transaction.atomic():
        _use_the_index(MAX_RESULTS if is_filtered else max(candidates, limit))
        found = _by_distance(rows, CosineDistance("embedding", HalfVector(vector)), limit)
        # Rolling back also takes back the settings, where this is part of a longer transaction.
        transaction.set_rollback(True)
    # The index's graph may not reach every row, as among many copies of one passage.
    return found if len(found) == limit else nearest_exactly(rows, vector, limit)


def nearest_by_signs(
    chunks: QuerySet[Chunk], language: str, vector: Floats, limit: int, candidates: int
) -> Ranking | None:
    """Return the nearest of a language's chunks, by ranking a shortlist exactly.

    None if there is no shortlist, or `chunks` has too few of those on it.
    """
    count = max(int(_SHORTLISTED * candidates), _SHORTLISTED_EACH * limit)
    if not (among := shortlisted(language, vector, count)):
        return None
    found = nearest_exactly(chunks.filter(among), vector, limit)
    return found if len(found) == limit else None


def nearest_exactly(rows: QuerySet[Any], vector: Floats, limit: int) -> Ranking:
    """Return the nearest rows by cosine, by a scan of them all."""
    # The index answers only an ORDER BY on the bare distance.
    return _by_distance(rows, CosineDistance("embedding", HalfVector(vector)) + 0.0, limit)


def matching(rows: QuerySet[Any], query: SearchQuery, limit: int) -> Ranking:
    """Rank the matching rows by how often and how close together the words stand."""
    ranked = rows.filter(words=query).annotate(
        rank=SearchRank(F("words"), query, cover_density=True)
    )
    return list(ranked.order_by("-rank", "pk").values_list("pk", "rank")[:limit])


def reciprocal_rank_fusion(rankings: list[Ranking], limit: int) -> Ranking:
    """Score each row by the sum over the rankings of 1 / (60 + place)."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, (key, _) in enumerate(ranking, start=1):
            scores[key] += 1 / (_FUSION_OFFSET + place)
    return _best_first(list(scores.items()))[:limit]


def read_passages(ranking: Ranking, *, in_turns: bool) -> list[Passage]:
    """Return the chunks or turns that a ranking names, in its order."""
    return list(_by_key(ranking, in_turns).values())


def read_chunk_pairs(cuts: Sequence[ChunkPair]) -> list[Passage]:
    """Return each pair of chunks as one passage, with a score of 0."""
    found = _by_key([(cut.first, 0.0) for cut in cuts], in_turns=False)
    seconds = _by_key([(cut.second, 0.0) for cut in cuts], in_turns=False)
    return [
        _extended(found[cut.first], seconds[cut.second])
        for cut in cuts
        if cut.first in found and cut.second in seconds
    ]


def _by_distance(rows: QuerySet[Any], distance: Any, limit: int) -> Ranking:
    found = rows.annotate(distance=distance).order_by("distance").values_list("pk", "distance")
    distances = dict(found[:limit])
    if None in distances.values():
        raise NotEmbeddedError
    return _best_first([(key, 1 - far) for key, far in distances.items()])


def _best_first(ranking: Ranking) -> Ranking:
    return sorted(ranking, key=lambda pair: (-pair[1], pair[0]))


def _use_the_index(candidates: int) -> None:
    """Until the transaction ends. An iterative scan goes on until enough rows pass the filter."""
    settings = {
        "hnsw.ef_search": candidates,
        "hnsw.iterative_scan": "relaxed_order",
        "hnsw.max_scan_tuples": 200_000,
        "hnsw.scan_mem_multiplier": 16,
        "enable_sort": "off",
    }
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT set_config(name, value, true)"
            " FROM unnest(%s::text[], %s::text[]) AS _(name, value)",
            [list(settings), list(map(str, settings.values()))],
        )


def _extended(first: Passage, second: Passage) -> Passage:
    """Whatever lies between two chunks is white space, unless it is skipped."""
    part = Substr("text", first.end_char + 1, second.start_char - first.end_char)
    gap = BookText.objects.filter(book__slug=first.book).values_list(part, flat=True).first() or ""
    text = first.text + (" " if gap.strip() else gap) + second.text
    return replace(first, end_char=second.end_char, text=text)


def _by_key(ranking: Ranking, in_turns: bool) -> dict[int, Passage]:
    rows = _passage_values([key for key, _ in ranking], in_turns=in_turns)
    found = {key: values for key, *values in rows}
    # A book may have been deleted since.
    return {key: Passage(*found[key] + [score]) for key, score in ranking if key in found}


@compiled_values
def _passage_values(keys: Slot, *, in_turns: bool) -> QuerySet[Any, Any]:
    """Each row's key, and the fields of its `Passage` but the score."""
    rows: QuerySet[Any]
    if in_turns:
        rows = TurnVector.objects.annotate(
            position=F("turn__position"), speaker=F("turn__speaker__name")
        )
    else:
        rows = Chunk.objects.order_by().annotate(speaker=Value(None, TextField()))
    around = Section.objects.filter(
        book=OuterRef("book"),
        start_char__lte=OuterRef("start_char"),
        end_char__gt=OuterRef("start_char"),
    )
    rows = rows.filter(pk__in=each(keys)).annotate(section=Subquery(around.values("title")[:1]))
    of_book = ("book__slug", "book__title", "book__author", "book__year", "book__language")
    own = (field.name for field in fields(Passage)[len(of_book) : -1])
    return rows.values_list("pk", *of_book, *own)
