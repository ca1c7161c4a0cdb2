from narrdb.benchmarks.studies import synthetic_books
from tests.studying import rows, run


def test_the_made_up_books_are_all_studied(db, monkeypatch):
    monkeypatch.setattr("narrdb.benchmarks.studies._CHUNKS", (20, 21))
    assert synthetic_books(60) == 1200
    study = run("arcs", group_by="decade", axes="class", bootstraps=20, shuffles=20, points=10)
    assert [row["books"] for row in rows(study, "levels")] == [3] * 20
