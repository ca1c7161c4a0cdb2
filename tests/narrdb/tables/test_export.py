import csv
import io
import json

import pyarrow.parquet as pq
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from annotations.models import Collection
from narrdb.console import save
from narrdb.history.tables import LABELS_WITH_BLIND
from narrdb.tables.definitions import Type
from narrdb.tables.formats import CSV, JSONL
from narrdb.tables.registry import TABLES


class Terminal(io.StringIO):
    def isatty(self):
        return True


def export(*arguments, stream=io.StringIO):
    out = stream()
    call_command("export", *arguments, stdout=out)
    return out.getvalue()


def test_jsonl_is_the_default_and_is_exact(book):
    rows = [json.loads(line) for line in export("chunks", "--book", book.slug).splitlines()]
    assert [row["position"] for row in rows] == list(range(book.chunks.count()))
    assert all(row["text"] == book.text[row["start_char"] : row["end_char"]] for row in rows)
    assert sum(number**2 for number in rows[0]["embedding"]) == pytest.approx(1, abs=0.01)


def test_parquet_holds_what_jsonl_does(full_tables, tmp_path):
    for name, table in (TABLES | {"labels": LABELS_WITH_BLIND}).items():
        export(name, "--output", tmp_path / "rows.parquet")
        rows = pq.read_table(tmp_path / "rows.parquet").to_pylist()
        for column in (column.name for column in table.exported if column.type is Type.JSON):
            for row in rows:
                row[column] = row[column] and json.loads(row[column])
        assert "".join(JSONL.lines(table.column_names, rows)) == export(name), name


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\x85\u2028\x1b\x9b")))
def test_any_text_is_one_exact_line_of_jsonl(text):
    [line] = "".join(JSONL.lines(["text"], [{"text": text}])).splitlines()
    assert json.loads(line) == {"text": text}


def test_csv_cells():
    row = {"a": "=1+1", "b": -0.5, "c": ["@x", "y"], "d": None, "e": True, "f": [-1.0, 2.0]}
    [_, cells] = csv.reader(CSV.lines(list(row), [row]))
    assert cells == ["'=1+1", "-0.5", "'@x|y", "", "true", "[-1.0, 2.0]"]


def test_only_a_csv_file_starts_with_a_byte_order_mark(add_text, tmp_path):
    add_text("Some text.", title="Café")
    export("books", "--output", tmp_path / "books.CSV")
    piped = export("books", "--format", "csv")
    assert piped.startswith("slug,title,")
    assert (tmp_path / "books.CSV").read_bytes() == piped.encode("utf-8-sig")


def test_a_terminal_gets_no_control_codes(add_text):
    add_text("Red\x1b[31m\x9b text.")
    assert "Red[31m text" in export("texts", "--format", "csv", stream=Terminal)


def test_filters(add_text):
    one, two = add_text("One.", title="One"), add_text("Two.", title="Two")
    Collection.objects.create(name="Shelf").books.add(two)
    assert json.loads(export("books", "--collection", "Shelf"))["slug"] == two.slug
    assert json.loads(export("books", "--book", one.slug))["slug"] == one.slug
    assert export("books", "--book", one.slug, "--collection", "Shelf") == ""
    only_titles = export("books", "--where", "title__contains=tw", "--columns", "title")
    assert json.loads(only_titles) == {"title": "Two"}
    assert export("books", "--where", "year__isnull=false") == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["auth_user"], "no table 'auth_user'"),
        (["books", "--book", "absent"], "absent"),
        (["axes", "--book", "any"], "belong to no book"),
        (["studies", "--collection", "any"], "belong to no book"),
        (["books", "--where", "year"], "NAME=VALUE"),
        (["books", "--where", "title__gte=A"], "no filter"),
        (["books", "--collection", "absent"], "absent"),
        (["books", "--output", "absent/books.csv"], "Cannot write absent/books.csv"),
        (["books", "--output", "books.xlsx"], "Cannot write .xlsx"),
    ],
)
def test_plain_errors(db, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        export(*arguments)


def test_an_interrupted_export_leaves_the_old_file(tmp_path):
    def blocks():
        yield b"new"
        raise KeyboardInterrupt

    path = tmp_path / "books.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        save(blocks(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
