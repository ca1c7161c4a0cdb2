"""The lexer is judged by PostgreSQL itself."""

from itertools import pairwise

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from psycopg import RawCursor

from analysis.errors import UserError
from narrdb.sql.lexer import tokens
from narrdb.sql.statements import parse

TRICKY = [*"'\"\\;()%$\n e😀", ":x", "::", "--", "/*", "*/", "$$", "$1", "%s", "embed(:x)"]
texts = st.lists(st.sampled_from(TRICKY), max_size=8).map("".join)


def spellings(text):
    doubled, escaped = text.replace("'", "''"), text.replace("\\", "\\\\").replace("'", "\\'")
    return [
        f"'{doubled}'",
        f"E'{escaped}'",
        f"e'' -- goes on\n'{escaped}'",
        f"$tag${text}$tag$",
        ":given",
    ]


@st.composite
def items(draw):
    """One column of a SELECT, its name and its value."""
    value, name, remark = draw(texts), f"c{draw(texts)}"[:12], draw(texts)
    spelled = draw(st.sampled_from(spellings(value)))
    line, block = remark.replace("\n", " "), remark.replace("*", " ")
    comment = draw(st.sampled_from(["", f"--{line}\n", f"/* /* {block} */ {block} */"]))
    quoted = name.replace('"', '""')
    return f'{comment} {spelled}::text AS "{quoted}"', name, None if spelled == ":given" else value


@given(st.lists(items(), min_size=1, max_size=4), texts)
@settings(max_examples=200, suppress_health_check=list(HealthCheck))
def test_strings_names_and_comments_reach_postgresql_unchanged(db, columns, value):
    written, names, values = zip(*columns, strict=True)
    statement = parse(f"SELECT {', '.join(written)}; -- the end")
    assert statement.names == ["given"] * (None in values)

    connection.ensure_connection()
    with RawCursor(connection.connection) as cursor:
        cursor.execute(statement.text, statement.bound(dict.fromkeys(statement.names, value)))
        assert cursor.fetchall() == [tuple(value if one is None else one for one in values)]
        assert tuple(column.name for column in cursor.description) == names


@given(st.lists(texts | st.text(max_size=3)).map("".join))
def test_any_text_is_cut_into_its_own_pieces_or_refused(text):
    try:
        found = list(tokens(text))
    except UserError as error:
        assert "is not closed" in str(error)  # noqa: PT017
        return
    assert all(text[token.start : token.end] == token.text != "" for token in found)
    assert all(one.end <= other.start for one, other in pairwise(found))


def test_casts_and_slices_are_not_parameters():
    statement = parse("SELECT aliases[1:n], aliases[n:n], year::text, :a, (:b), :a FROM t")
    assert statement.names == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("-- nothing", "only reads"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT 1) AS a, (SELECT 2", "parentheses"),
        ("SELECT\n'open", "' on line 2 is not closed"),
        ("SELECT /* /* */ 1", "comment on line 1"),
        ("SELECT $1", "Give a parameter a name"),
        ("SELECT :sql", "reserved"),
        ("SELECT embed(title) FROM books", "one parameter or one string"),
        ("SELECT " + ", ".join(f"embed('{n}')" for n in range(21)), "at most 20 texts"),
        ("SELECT '\0'", "NUL"),
        ("SELECT 1" + " " * 10_000, "at most 10,000 characters"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_a_refusal_says_why(text, reason):
    with pytest.raises(UserError, match=reason):
        parse(text)
