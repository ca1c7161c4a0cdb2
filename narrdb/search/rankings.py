"""The ways to rank passages. Each gives the best rows' keys with their scores, best first."""

from collections import defaultdict
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchRank
from django.db import connection, transaction
from django.db.models import F, QuerySet
from pgvector import HalfVector
from pgvector.django import CosineDistance

from analysis.document.arrays import Floats

Ranking = list[tuple[int, float]]

# The most that pgvector allows for `hnsw.ef_search`.
MAX_RESULTS = 1000
# Among a million chunks, 300 or fewer find under 95% of the ten true neighbours.
CANDIDATES = 400
# The index filters after choosing its candidates. So few rows are quicker to scan, and exact.
_FEW_ROWS = 40_000
_FUSION_OFFSET = 60  # as in Cormack, Clarke and Büttcher (2009)


def nearest(
    rows: QuerySet[Any],
    vector: Floats,
    limit: int,
    *,
    is_filtered: bool,
    candidates: int = CANDIDATES,
) -> Ranking:
    """By cosine. If that many rows exist, `limit` come back."""
    if is_filtered and rows.values("book")[: _FEW_ROWS + 1].count() <= _FEW_ROWS:
        return nearest_exactly(rows, vector, limit)
    with transaction.atomic():
        _use_the_index(MAX_RESULTS if is_filtered else max(candidates, limit))
        found = _by_distance(rows, CosineDistance("embedding", HalfVector(vector)), limit)
        # Rolling back also takes back the settings, where this is part of a longer transaction.
        transaction.set_rollback(True)
    # The index's graph may not reach every row, as among many copies of one passage.
    return found if len(found) == limit else nearest_exactly(rows, vector, limit)


def nearest_exactly(rows: QuerySet[Any], vector: Floats, limit: int) -> Ranking:
    # The index answers only an ORDER BY on the bare distance.
    return _by_distance(rows, CosineDistance("embedding", HalfVector(vector)) + 0.0, limit)


def matching(rows: QuerySet[Any], query: SearchQuery, limit: int) -> Ranking:
    """By how often and how close together the words stand."""
    ranked = rows.filter(words=query).annotate(
        rank=SearchRank(F("words"), query, cover_density=True)
    )
    return list(ranked.order_by("-rank", "pk").values_list("pk", "rank")[:limit])


def fused(rankings: list[Ranking], limit: int) -> Ranking:
    """Reciprocal rank fusion: the sum over the rankings of 1 / (60 + place)."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, (key, _) in enumerate(ranking, start=1):
            scores[key] += 1 / (_FUSION_OFFSET + place)
    return _best_first(list(scores.items()))[:limit]


def _by_distance(rows: QuerySet[Any], distance: Any, limit: int) -> Ranking:
    found = rows.annotate(distance=distance).order_by("distance").values_list("pk", "distance")
    return _best_first([(key, 1 - far) for key, far in found[:limit]])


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
