import io
import json
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from django.core.management import call_command

from analysis.errors import UserError
from narrdb.networks.stage import NetworksStage
from narrdb.sql.execution import run
from narrdb.tables.formats import FORMATS
from tests.books import pretend_analysed

pytestmark = pytest.mark.django_db


def command(*arguments):
    out, errors = io.StringIO(), io.StringIO()
    call_command("sql", *arguments, stdout=out, stderr=errors)
    return out.getvalue(), errors.getvalue()


@pytest.mark.parametrize(
    ("query", "status"),
    [("SELECT 1 FROM labels", "ready"), ("TABLE books", "queued"), ("TABLE runs", "queued")],
)
def test_a_query_that_can_see_a_status_first_queues_the_outdated_books(
    add_text, monkeypatch, query, status
):
    book = pretend_analysed(add_text("The first."))
    monkeypatch.setattr(NetworksStage, "version", NetworksStage.version + 1)

    command(query)

    book.refresh_from_db()
    assert book.status == status


def test_values_keep_their_types_in_every_format():
    result = run(
        """SELECT 1 AS n, 2::numeric AS n, 0.5 AS half, 'NaN'::float8 AS nan, true AS yes,
        NULL AS nothing, ARRAY['a', 'é'] AS texts, ARRAY[1, NULL] AS numbers, '{"a": 1}'::jsonb,
        '1813-01-28 12:00Z'::timestamptz, '1813-01-28'::date, ROW(1, 'x'), '[1,2]'::vector"""
    )
    *plain, vector = result.records[0]

    assert list(result.types)[:2] == ["n", "n_2"]
    assert plain == [
        *(1, 2, 0.5, None, True, None, ["a", "é"], [1, None], {"a": 1}),
        *(datetime(1813, 1, 28, 12, tzinfo=UTC), "1813-01-28", {"f1": 1, "f2": "x"}),
    ]
    assert vector.tolist() == [1, 2]
    files = {
        name: b"".join(one.as_file(result.types, result.rows())) for name, one in FORMATS.items()
    }
    for row in (
        json.loads(files["jsonl"]),
        *pq.read_table(io.BytesIO(files["parquet"])).to_pylist(),
    ):
        assert (row["n_2"], row["half"], row["vector"]) == (2, 0.5, [1, 2])
    assert "1,2,0.5,,true,,a|é," in files["csv"].decode()


def test_a_parameter_is_a_value_of_the_type_that_its_place_calls_for():
    values = {"n": "41", "name": "'; DROP TABLE x; -- %s :n"}
    assert run("SELECT :n + 1, :name, 7 % 4, '5%'", values).records == [
        (42, values["name"], 3, "5%")
    ]


def test_embed_gives_a_texts_meaning():
    near, far, same = run(
        "SELECT embed(:x) <=> embed('a storm at sea'), embed(:x) <=> embed('a tax return'),"
        " embed(:x) <=> embed('a gale')",
        {"x": "a gale"},
    ).records[0]
    assert same < 0.001 < near < far


@pytest.mark.parametrize(
    ("text", "values", "reason"),
    [
        ("SELECT slug,\n titel FROM books", {}, r'line 2: column "titel" .* "books.title"'),
        ("SELECT 1 +", {}, "ends too soon"),
        ("SELECT FROM books", {}, "no column"),
        ("SELECT 1 / 0", {}, "division by zero"),
        ("SELECT :year", {}, "Give a value for :year"),
        ("SELECT :year", {"yaer": "1"}, "no parameter 'yaer'"),
        ("SELECT :year + 1", {"year": "soon"}, 'invalid input syntax for type integer: "soon"'),
        ("SELECT :x IS NULL", {"x": "1"}, "cast it, as in :x::text"),
        ("SELECT embed(:x)", {"x": " "}, "some text"),
    ],
)
def test_a_mistake_is_explained(text, values, reason):
    with pytest.raises(UserError, match=reason):
        run(text, values)


def test_it_searches_as_many_candidates_as_the_search_page():
    assert run("SELECT current_setting('hnsw.ef_search')::int").records == [(400,)]


def test_the_command_writes_rows_and_refuses_to_save_a_cut(tmp_path):
    query = "SELECT n, '=1%' AS cell FROM generate_series(1, :last::int) AS n"
    assert command(query, "--set", "last=1") == ('{"n": 1, "cell": "=1%"}\n', "")
    assert command(query, "--set=last=1", "--format=csv")[0] == "n,cell\r\n1,'=1%\r\n"
    for name in FORMATS:
        path = tmp_path / f"rows.{name}"
        cut = (query, "--set=last=3", "--max-rows=2", "--output", path)
        with pytest.raises(UserError, match=r"cut at its limit of 2 rows.*--allow-cut"):
            command(*cut)
        assert not path.exists()
        _, warning = command(*cut, "--allow-cut")
        assert "cut at its limit of 2 rows" in warning
    assert pq.read_table(tmp_path / "rows.parquet")["n"].to_pylist() == [1, 2]
    with pytest.raises(UserError, match=r"time limit of 0\.1 s"):
        command("SELECT pg_sleep(60)", "--timeout=0.1")
