import numpy as np
import pytest

from analysis.encoder.base import unit
from narrdb.search.quantisation import Quantised, SignScan

# The folder's fixture needs the database, which is made only if some test asks for it.
pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("width", "shared"),
    [(384, 0.5), (384, 3), (100, 0.5), (1024, 0.5)],
    ids=["the usual encoder", "cosines all near 1", "no whole words of bits", "wide"],
)
def test_the_shortlist_holds_the_nearest(width, shared):
    random = np.random.default_rng(0)
    mean, topics = unit(random.normal(size=width)) * shared, random.normal(size=(30, width))

    def draw(count):
        return unit(random.normal(size=(count, 30)) @ topics)

    groups = [unit(mean + draw(1) / 2 + draw(size)) for size in (3000, 1, 5000, 2000)]
    scan, vectors = SignScan(list(map(Quantised.of, groups))), np.concatenate(groups)
    firsts, recalls = np.array([0, 3000, 3001, 8001]), []
    for query in unit(mean + draw(20)):
        which, rows = scan.shortlist(query, 40)
        assert len(set(firsts[which] + rows)) == 40
        recalls += list(np.isin(np.argsort(-vectors @ query)[:10], firsts[which] + rows))
    assert np.mean(recalls) >= 0.95


@pytest.mark.parametrize("query", [np.eye(8)[0], np.zeros(8)])
def test_copies_of_one_vector_still_fill_a_shortlist(query):
    scan = SignScan([Quantised.of(np.tile(np.eye(8, dtype=np.float32)[0], (500, 1)))])
    assert len(scan.shortlist(query.astype(np.float32), 5)[1]) == 5


def test_many_copies_of_one_vector_hide_no_other_groups_rows():
    random = np.random.default_rng(0)
    topics = random.normal(size=(30, 128))

    def draw(count):
        return unit(random.normal(size=(count, 30)) @ topics)

    groups = [unit(draw(1) / 2 + draw(1000)) for _ in range(8)]
    groups.append(np.tile(draw(1), (40_000, 1)))
    scan, vectors, recalls = SignScan(list(map(Quantised.of, groups))), np.concatenate(groups), []
    for query in draw(20):
        (which, rows), cosines = scan.shortlist(query, 40), vectors @ query
        recalls += list(np.sort(cosines[1000 * which + rows])[-10:] >= np.sort(cosines)[-10])
    assert np.mean(recalls) >= 0.95


def test_a_shortlist_is_the_same_on_any_number_of_threads(monkeypatch):
    query, *groups = np.random.default_rng(2).standard_normal((4, 1001, 384), dtype=np.float32)
    scan = SignScan([Quantised.of(unit(vectors)) for vectors in groups])
    alone = scan.shortlist(unit(query[0]), 5)

    monkeypatch.setenv("NARRDB_THREADS", "4")
    monkeypatch.setattr("narrdb.search.quantisation._ROWS_A_THREAD", 100)

    np.testing.assert_array_equal(scan.shortlist(unit(query[0]), 5), alone)
