import os

import pytest
from django.db import connection

from narrdb.benchmarks import workers


@pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2,
    reason="it pins a cluster to each of two cores",
)
def test_two_clusters_with_their_own_homes_and_keys_finish_a_batch(transactional_db, tmp_path):
    """The benchmark itself fails unless each stage of each book has run once."""
    for name in ("Ada", "Eve"):
        (tmp_path / f"{name}.txt").write_text(f"“Good morning,” said {name}.")

    metrics = workers.measure([tmp_path])

    assert (metrics["books"], metrics["words"]) == (2, 8)
    assert metrics["speedup"] == metrics["one_cluster_s"] / metrics["two_clusters_s"]
    with connection.cursor() as cursor:
        # A worker that set up the SQL roles would give them passwords made from its own key.
        cursor.execute("SELECT rolname FROM pg_roles WHERE rolname LIKE 'narrdb_narrdb_bench%'")
        assert not cursor.fetchall()
