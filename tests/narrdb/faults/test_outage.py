"""What the web server answers while PostgreSQL is away."""

from django.db import connection

from narrdb.database.connection import embedded_server


def test_requests_are_refused_until_the_database_is_back(transactional_db, add_text, admin_client):
    book = add_text("It rained.")
    label = {"book": book.slug, "kind": "author_gender", "value": "female"}

    def statuses():
        pages = [admin_client.get(address) for address in ("/", "/api/v1/books/", "/health")]
        saving = admin_client.post("/api/v1/labels/", label, "application/json")
        return [answer.status_code for answer in (*pages, saving)]

    admin_client.raise_request_exception = False
    server = embedded_server()
    connection.close()
    server.stop()
    try:
        assert statuses() == [503] * 4
    finally:
        server.start()

    assert statuses() == [200, 200, 200, 201]
    assert book.labels.count() == 1
