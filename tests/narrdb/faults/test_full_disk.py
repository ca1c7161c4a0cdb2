"""A real disk that fills up under the database and under an upload."""

import tempfile
import threading
from functools import partial
from http.client import HTTPConnection

import psycopg
import pytest
import waitress
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from analysis.errors import UserError
from annotations.kinds.author_gender import label_author_gender
from annotations.models import Book
from narrdb.database.binaries import hand_over
from narrdb.pipeline.queue import analyse_book
from narrdb.server.channel import Channel
from tests.installations import PATIENCE_SECONDS, Installation, wait_until
from tests.narrdb.faults.visible import failure_shown, press_retry, status, visible

TABLES = ("annotations_chunk", "annotations_booktext", "annotations_label")


def upload(client, route, field, text):
    client.raise_request_exception = False
    return client.post(route, {field: SimpleUploadedFile("new.txt", text.encode())})


@pytest.fixture
def database_disk(transactional_db, small_disk):
    """Three tables, of text, labels and results, are moved to the small disk."""
    folder = small_disk.path / "tables"
    folder.mkdir()
    hand_over(folder)
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLESPACE small LOCATION '{folder}'")
        for table in TABLES:
            cursor.execute(f"ALTER TABLE {table} SET TABLESPACE small")
            # Earlier tests may have left room inside it.
            cursor.execute(f"VACUUM FULL {table}")
    yield small_disk
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE ALL IN TABLESPACE small SET TABLESPACE pg_default")
        cursor.execute("DROP TABLESPACE small")


def test_the_tables_have_no_room(database_disk, add_text, curator, admin_client):
    book = add_text("“Good morning,” said Ada.")
    label_author_gender(book, "female", user=curator)
    before = visible(admin_client)
    database_disk.fill()

    analyse_book(book.pk)
    long_text = " ".join(f"{number**7:x}" for number in range(5000))
    page = upload(admin_client, "/upload/", "files", long_text)

    assert "disk is full: free some space" in failure_shown(admin_client, book)
    assert (page.status_code, "disk is full" in page.text) == (507, True)
    assert visible(admin_client) == before

    database_disk.free()
    press_retry(admin_client, book)
    analyse_book(book.pk)
    assert (status(book), book.labels.count(), Book.objects.count()) == ("ready", 1, 1)


def test_a_label_has_no_room(database_disk, add_text, admin_client):
    book = add_text("It rained.")
    label = {"book": book.slug, "kind": "author_gender", "value": "female"}
    send = partial(admin_client.post, "/api/v1/labels/", label, "application/json")
    admin_client.raise_request_exception = False
    database_disk.fill()

    refused = send()

    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (507, True)
    assert not book.edits.exists()
    database_disk.free()
    assert (send().status_code, book.labels.count()) == (201, 1)


def test_the_servers_log_has_no_room(small_disk):
    """PostgreSQL stops when it cannot write ahead, and cannot recover until there is room."""
    installation = Installation(small_disk.path / "home")
    server = installation.server
    try:
        server.start()
        installation.sql("CREATE TABLE kept AS SELECT 'a label' AS value")
        small_disk.fill()
        with pytest.raises(psycopg.OperationalError):
            installation.sql("SELECT pg_logical_emit_message(true, '', repeat('a', 50000000))")
        wait_until(lambda: not server.process())
        with pytest.raises(UserError, match=r"the disk of \S+ is full"):
            server.revive()

        small_disk.free()

        assert server.revive()
        assert installation.sql("SELECT value FROM kept") == [("a label",)]
    finally:
        installation.close()


def test_django_has_no_room_for_an_upload(small_disk, settings, admin_client):
    settings.FILE_UPLOAD_TEMP_DIR = small_disk.path
    small_disk.fill(leaving=100_000)
    text = "It rained. " * 300_000

    page = upload(admin_client, "/upload/", "files", text)
    api = upload(admin_client, "/api/v1/books/", "file", text)

    assert (page.status_code, api.status_code) == (507, 507)
    assert page.text == api.json()["detail"] == "The disk is full: free some space, then try again."
    assert not Book.objects.exists()
    assert [path.name for path in small_disk.path.iterdir()] == ["ballast"]


def test_the_web_server_has_no_room_for_an_upload(small_disk, monkeypatch):
    def count(environ, start_response):
        start_response("200 OK", [])
        return [b"%d" % len(environ["wsgi.input"].read())]

    def post():
        browser = HTTPConnection("127.0.0.1", server.effective_port, timeout=PATIENCE_SECONDS)
        browser.request("POST", "/upload/", b"a" * 5_000_000)
        response = browser.getresponse()
        return response.status, response.read()

    monkeypatch.setattr(tempfile, "tempdir", str(small_disk.path))
    server = waitress.create_server(count, host="127.0.0.1", port=0, threads=1)
    server.channel_class = Channel
    threading.Thread(target=server.run, daemon=True).start()
    try:
        small_disk.fill(leaving=1_000_000)
        assert post() == (507, b"The disk is full: free some space, then try again.")
        small_disk.free()
        assert post() == (200, b"5000000")
    finally:
        server.trigger.pull_trigger(server.close)
        server.task_dispatcher.shutdown()
