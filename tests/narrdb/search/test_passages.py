import io
import json

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analysis.errors import UserError
from annotations.models import Chunk
from narrdb.pipeline.models import encoder
from narrdb.search.passages import search


def fill(book, vectors):
    Chunk.objects.bulk_create(
        Chunk(book=book, position=i, start_char=0, end_char=1, text="x", embedding=vector)
        for i, vector in enumerate(vectors)
    )


def test_a_passage_is_found_by_its_meaning(book):
    out = io.StringIO()
    call_command("search", "baking pastry in an inn", "--limit", "3", stdout=out)
    rows = [json.loads(line) for line in out.getvalue().splitlines()]
    assert len(rows) == 3
    assert "pie" in rows[0]["text"]
    assert rows[0]["text"] == book.text[rows[0]["start_char"] : rows[0]["end_char"]]


def test_readable_results_hold_no_control_codes(book):
    book.chunks.update(text="Red\x1b[31m\nline")
    out = io.StringIO()
    call_command("search", "red", "--limit", "1", "--format", "text", stdout=out)
    assert out.getvalue().startswith(f"1. {book.title} ({book.slug} ")
    assert "   Red[31m line\n" in out.getvalue()


def test_one_book_is_exact_and_the_corpus_uses_the_index(add_text):
    [query] = encoder().embed(["a boat"])
    noise = np.random.default_rng(0).normal(size=(350, len(query)))
    noise /= np.linalg.norm(noise, axis=1, keepdims=True)
    near, far = add_text("Near.", title="Near"), add_text("Far.", title="Far")
    fill(near, noise[50:] + query)
    fill(far, noise[:50])
    with connection.cursor() as cursor:
        # On so few rows the planner would rightly sort them all.
        cursor.execute("SET LOCAL enable_sort = off")
        with CaptureQueriesContext(connection) as queries:
            assert len(search("a boat", limit=250)) == 250
        [statement] = [each["sql"] for each in queries if "annotations_chunk" in each["sql"]]
        cursor.execute(f"EXPLAIN {statement}")
        assert "Index Scan using chunk_meaning" in str(cursor.fetchall())
    cosines = noise[:50] @ query
    found = search("a boat", book=far, limit=5)
    assert [passage.position for passage in found] == list(np.argsort(-cosines)[:5])
    assert found[0].score == pytest.approx(cosines.max(), abs=1e-3)
    assert len(search("a boat", limit=1000)) == 350


@pytest.mark.parametrize(
    ("text", "limit"), [(" ", 1), ("a" * 10_001, 1), ("a", 0), ("a", 1001)], ids=range(4)
)
def test_bad_queries(text, limit):
    with pytest.raises(UserError):
        search(text, limit=limit)
