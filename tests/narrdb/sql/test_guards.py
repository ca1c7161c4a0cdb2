"""What a query cannot do, tried on the test database."""

import sys

import psycopg
import pytest
from django.db import connection

from analysis.errors import UserError
from annotations.actions.team import add_comment, assign, close_assignment
from annotations.kinds.speaker import label_speaker
from narrdb.sql import execution, limits, roles, sessions
from narrdb.sql.execution import run
from narrdb.sql.limits import Limits
from narrdb.sql.sessions import session
from narrdb.sql.statements import Statement
from narrdb.tables.definitions import Type
from narrdb.tables.registry import TABLES
from tests.books import rerun
from tests.installations import wait_until

pytestmark = pytest.mark.django_db
SECRET = "Zyxomander"
# It takes minutes, and never looks for a cancellation.
DEAF = "SELECT length(translate(repeat('a', 3000000), repeat('b', 3000000), ''))"
FORBIDDEN = [
    "SELECT password FROM auth_user",
    "SELECT * FROM django_session",
    "SELECT * FROM authtoken_token",
    "SELECT * FROM django_q_ormq",
    "SELECT * FROM django_q_task",
    "SELECT * FROM annotations_label",
    "SELECT rolpassword FROM pg_authid",
    "SELECT query_to_xml('SELECT * FROM auth_user', true, true, '')",
    "SELECT set_config('role', 'narrdb', false)",
    "SELECT set_config('session_authorization', 'narrdb', false)",
    "SELECT set_config('temp_file_limit', '-1', false)",
    "SELECT pg_read_file('PG_VERSION')",
    "SELECT pg_ls_dir('.')",
    "SELECT lo_import('PG_VERSION')",
    "SELECT lo_create(0)",
    "SELECT pg_advisory_lock(1)",
    "SELECT pg_notify('a', 'b')",
    "SELECT pg_terminate_backend(pg_backend_pid())",
    "SELECT narrdb_guard.stop_queries(pg_backend_pid())",
]


def own(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def outside(db):
    """The read-only connection, as another program opens it."""
    with psycopg.connect(
        sessions.conninfo(sessions.connection_details()), autocommit=True
    ) as opened:
        yield opened


@pytest.mark.parametrize("text", FORBIDDEN)
def test_nothing_but_the_corpus_is_within_reach(text, outside):
    with pytest.raises(UserError, match="permission denied"):
        run(text)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        outside.execute(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("DELETE FROM books", "only reads"),
        ("COPY books TO STDOUT", "only reads"),
        ("WITH gone AS (DELETE FROM books RETURNING 1) SELECT * FROM gone", "top level"),
        ("SELECT query_to_xml('EXPLAIN ANALYZE TABLE labels', true, true, '')", "not allowed"),
        ("SELECT 1 INTO copied", "INTO is not allowed"),
        ("SELECT slug FROM books FOR UPDATE", "permission denied"),
        ("SELECT nextval('auth_user_id_seq')", "permission denied"),
        ("SELECT set_config('transaction_read_only', 'off', false)", "permission denied"),
    ],
)
def test_a_query_cannot_write(text, reason):
    with pytest.raises(UserError, match=reason):
        run(text)


@pytest.mark.parametrize(
    "text",
    [
        "UPDATE texts SET book = 'x'",
        "CREATE TABLE public.mine ()",
        "CREATE TABLE corpus.mine ()",
        "CREATE TEMPORARY TABLE mine ()",
        "CREATE SCHEMA mine",
        "DROP VIEW books",
    ],
)
def test_the_reader_cannot_write_even_in_a_writing_transaction(text, outside):
    outside.execute("SET default_transaction_read_only = off")
    with pytest.raises(psycopg.Error, match=r"permission denied|must be owner|cannot update"):
        outside.execute(text)


def test_the_server_refuses_a_second_statement_that_the_lexer_missed(monkeypatch):
    monkeypatch.setattr(execution, "parse", lambda text: Statement(text, (), frozenset(), None))
    with pytest.raises(UserError, match="multiple commands"):
        run("SELECT 1) AS a; COMMIT; SELECT * FROM (SELECT 1")


def test_a_query_leaves_nothing_for_the_next_and_sees_no_others():
    assert run("SELECT pg_backend_pid()").records != run("SELECT pg_backend_pid()").records
    seen = run("SELECT DISTINCT query FROM pg_stat_activity").records
    assert {text for (text,) in seen} <= {"", "<insufficient privilege>"}


def console_backends():
    own("SELECT pg_stat_clear_snapshot()")
    return own(f"SELECT pid FROM pg_stat_activity WHERE usename = '{roles.CONSOLE.name}'")


@pytest.mark.parametrize("text", ["SELECT pg_sleep(600)", DEAF])
def test_a_query_ends_at_its_time_limit_and_disturbs_no_other(text, django_user_model):
    django_user_model.objects.create(username="not yet committed")

    with pytest.raises(UserError, match=r"stopped at its time limit of 0\.2 s"):
        run(text, limits=Limits(seconds=0.2))

    wait_until(lambda: not console_backends())
    assert django_user_model.objects.get().username == "not yet committed"


def test_a_query_whose_process_died_is_ended_by_the_next():
    # Rolled back with the test. It spares the ten seconds of grace.
    ((source,),) = own("SELECT pg_get_functiondef('narrdb_guard.stop_queries'::regproc)")
    own(source.replace(f"+ {limits._ABANDONED_SECONDS}", ""))
    with session(roles.CONSOLE, {}) as abandoned, session(roles.CONSOLE, {}) as punctual:
        limits.announce_deadline(punctual, 600)
        pid = limits.announce_deadline(abandoned, 0)
        wait_until(lambda: run("SELECT 1") and (pid,) not in console_backends())

        assert punctual.execute("SELECT 1").fetchone() == (1,)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has prlimit")
def test_a_query_cannot_take_all_the_memory(outside):
    gigabyte = "SELECT cardinality(array_fill(0::bigint, ARRAY[130000000]))"
    with pytest.raises(UserError, match=r"out of memory\. A query may use 512 MB"):
        run(gigabyte)
    with pytest.raises(UserError, match="permission denied for function set_config"):
        run("SELECT set_config('work_mem', '100GB', false)")

    outside.execute("SET work_mem = '100GB'")
    sorting = "SELECT repeat('x', 1000000) || n FROM generate_series(1, 900) AS n ORDER BY 1"
    for text in (gigabyte, f"{sorting} OFFSET 900"):
        with pytest.raises(psycopg.errors.OutOfMemory):
            outside.execute(text)
    assert outside.execute("SELECT count(*) FROM books").fetchone() == (0,)


def test_a_result_is_cut_only_past_its_limits():
    limits = Limits(rows=3, megabytes=0.01)
    assert run("SELECT generate_series(1, 3)", limits=limits).cut is None

    endless = run("SELECT generate_series(1, 1e15)", limits=limits)
    assert endless.records == [(1,), (2,), (3,)]
    assert "limit of 3 rows" in endless.cut

    wide = run("SELECT repeat('x', 4000) FROM generate_series(1, 3)", limits=limits)
    assert len(wide.records) == 2
    assert "0.01 MB, before row 3" in wide.cut

    huge = run("SELECT repeat('x', 10_000_000)", limits=limits)
    assert huge.records == []
    assert "before row 1" in huge.cut


def test_an_error_is_no_way_round_the_size_limit():
    with pytest.raises(UserError) as raised:
        run("SELECT repeat('x', 100_000)::int")
    assert len(str(raised.value)) < 1000


def test_sql_is_off_while_the_role_has_more_rights(transactional_db):
    own(f"GRANT SELECT (password) ON auth_user TO {roles.CONSOLE.name}")
    try:
        with pytest.raises(UserError, match=r"SQL is off.* has rights on auth_user"):
            run("SELECT password FROM auth_user")
    finally:
        own(f"REVOKE ALL ON auth_user FROM {roles.CONSOLE.name}")


def test_a_password_that_a_reader_changed_is_put_back(transactional_db, outside):
    outside.execute("SET default_transaction_read_only = off")
    outside.execute("ALTER ROLE CURRENT_USER PASSWORD 'mine'")
    with psycopg.connect(sessions.conninfo(sessions.connection_details())) as again:
        assert again.execute("SELECT count(*) FROM books").fetchall() == [(0,)]


def failing_cast(table, column):
    """A cheap condition that fails on the secret alone, and quotes it."""
    value = f'"{column.name}"::text'
    cast = f"(CASE WHEN strpos({value}, '{SECRET[:5]}') > 0 THEN {value} END)::int"
    return f"SELECT 1 FROM {table.name} WHERE {cast} = 0"


def showing_the_secret(opened):
    found = set()
    for table in TABLES.values():
        for column in table.columns:
            if column.type in {Type.TEXT, Type.TEXTS, Type.JSON}:
                try:
                    opened.execute(failing_cast(table, column))
                except psycopg.errors.InvalidTextRepresentation as error:
                    assert SECRET in str(error)  # noqa: PT017
                    found.add(f"{table.name}.{column.name}")
    return found


def test_blind_labels_show_in_no_row_error_or_statistic(corpus, annotator, curator, outside):
    span = corpus.turns.last().span
    assign(corpus, [annotator], user=curator, is_blind=True)
    label = label_speaker(corpus, span, SECRET, user=annotator)
    add_comment(corpus, span, f"Surely {SECRET}.", user=annotator)
    rerun(corpus)
    own("ANALYZE annotations_entity, annotations_label, annotations_comment")

    # Whether a condition is tried before a join depends on the plan, which a user can steer.
    for joins in ("nestloop", "hashjoin", "mergejoin"):
        for one in ("nestloop", "hashjoin", "mergejoin"):
            outside.execute(f"SET enable_{one} = {one == joins}")
        assert showing_the_secret(outside) == set()
    assert run("SELECT tablename FROM pg_stats WHERE schemaname = 'public'").records == []
    assert SECRET not in str(run("SELECT * FROM labels").records)

    close_assignment(label.assignment, user=curator)
    rerun(corpus)
    assert showing_the_secret(outside) >= {"labels.value", "comments.text", "quotations.speaker"}
    with pytest.raises(UserError, match=SECRET):
        run(failing_cast(TABLES["characters"], TABLES["characters"].column("name")))
