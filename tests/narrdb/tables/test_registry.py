from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from django.db import connection

from annotations.kinds.speaker import label_speaker
from annotations.models import Axis
from narrdb.tables import registry
from narrdb.tables.definitions import Column, Type
from narrdb.tables.reference import with_reference
from narrdb.tables.registry import TABLES
from narrdb.tables.rows import select


def rows(name):
    return list(select(TABLES[name]).stream())


def run(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_the_docs_are_in_step():
    page = (Path(__file__).parents[3] / "docs" / "tables.md").read_text("utf-8")
    assert page == with_reference(page), "run: python -m narrdb.tables.reference docs/tables.md"


def test_installing_again_is_one_query(db, django_assert_num_queries):
    with django_assert_num_queries(1):
        registry.install_views()


def test_a_new_column_spares_a_users_view(db, monkeypatch):
    run("CREATE VIEW mine AS SELECT * FROM corpus.books")
    books = TABLES["books"]
    share = Column(Type.INTEGER, "share", "It's 100% new.", "book.words % 7")
    monkeypatch.setitem(TABLES, "books", replace(books, columns=(share, *books.columns)))
    registry.install_views()
    assert run("SELECT count(share) FROM corpus.books, mine") == [(0,)]
    last = len(books.columns) + 1
    assert run(f"SELECT col_description('corpus.books'::regclass, {last})") == [("It's 100% new.",)]


def test_a_dropped_view_comes_back(db):
    run("DROP VIEW corpus.arcs")
    registry.install_views()
    assert rows("arcs") == []


def test_keys_are_unique_and_nulls_are_declared(full_tables):
    for table in TABLES.values():
        found = rows(table.name)
        assert len({tuple(row[name] for name in table.key) for row in found}) == len(found) > 0
        for column in table.exported:
            assert column.nullable or all(row[column.name] is not None for row in found), column


def test_scores_are_cosines_with_current_axes(book):
    def cosine(vector, axis):
        return vector @ axes[axis] / np.linalg.norm(vector) / np.linalg.norm(axes[axis])

    def array(stored):
        return np.array(stored.to_list() if hasattr(stored, "to_list") else stored, float)

    Axis.objects.filter(name="order").update(is_current=False)
    axes = {axis.name: array(axis.vector) for axis in Axis.objects.filter(is_current=True)}
    chunks = [np.array(row["embedding"]) for row in rows("chunks")]
    turns = [array(turn.vector.embedding) for turn in book.turns.all()]
    for name, place, vectors in (
        ("chunk_scores", "position", chunks),
        ("turn_scores", "turn", turns),
    ):
        scores = rows(name)
        assert len(scores) == 6 * len(vectors)
        expected = [cosine(vectors[row[place]], row["axis"]) for row in scores]
        assert [row["score"] for row in scores] == pytest.approx(expected, abs=1e-3)
    arc = [row for row in rows("arcs") if row["axis"] == "gender"]
    assert (arc[0]["time"], arc[-1]["time"]) == (0, 1)
    assert [row["value"] for row in arc] == book.arcs.get(axis__name="gender").curve


def test_a_label_shows_beside_the_models_guess(book, curator):
    book.turns.update(review_rank=5)
    before = [row for row in rows("quotations") if row["turn"] == 0]
    assert [row["review_rank"] for row in before] == [5, None]
    for name in ("Ann", "Bea"):
        label_speaker(book, book.turns.first().span, name, user=curator)
    after = rows("quotations")[0]
    assert (after["speaker"], after["source"], after["review_rank"]) == ("Bea", "curator", None)
    assert (after["id"], after["model_speaker"]) == (before[0]["id"], before[0]["speaker"])
    assert {row["name"]: row["quotations"] for row in rows("characters")}["Bea"] == 2
    states = [(row["value"], row["standing"], row["in_body"]) for row in rows("labels")]
    assert states == [("Ann", False, True), ("Bea", True, True)]
