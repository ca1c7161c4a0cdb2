import io
import json

import pytest
from django.core.management import call_command

from analysis.errors import UserError
from annotations.actions.speakers import label_speaker
from narrdb.tables.catalogue import TABLES


@pytest.fixture
def api(client, reader):
    client.force_login(reader)
    return client


def token(*arguments):
    out = io.StringIO()
    call_command("token", *arguments, stdout=out)
    return {"Authorization": f"Token {out.getvalue().strip()}"}


def test_nothing_is_served_without_login(db, client):
    for route in ["", "search/?q=a", "schema/", "export/books.csv", *(f"{t}/" for t in TABLES)]:
        assert client.get(f"/api/v1/{route}").status_code == 401
    assert "login" in client.get("/api/v1/docs/").url


def test_a_token_works_until_it_is_replaced(client, reader):
    old = token(reader.username)
    assert token(reader.username) == old
    assert client.get("/api/v1/books/", headers=old).json() == {"next": None, "results": []}
    assert client.post("/api/v1/books/", headers=old).status_code == 405
    new = token(reader.username, "--new")
    assert client.get("/api/v1/books/", headers=old).status_code == 401
    assert client.get("/api/v1/books/", headers=new).status_code == 200
    with pytest.raises(UserError, match="no active user"):
        token("nobody")


def test_the_pages_of_every_table_add_up_to_its_export(api, book, add_text, curator):
    add_text("Another text.", title="Another")
    label_speaker(book, book.turns.first().span, "Ann", user=curator)
    index = api.get("/api/v1/").json()
    for name in TABLES:
        lines = api.get(f"/api/v1/export/{name}.jsonl").getvalue().splitlines()
        url, rows = f"{index[name]}?limit={len(lines) // 4 + 1}", []
        while url:
            page = api.get(url).json()
            rows += page["results"]
            url = page["next"]
        assert rows == [json.loads(line) for line in lines] != []


def test_a_csv_download(api, add_text):
    book = add_text("One.", title="Café")
    add_text("Two.", title="Two")
    response = api.get(f"/api/v1/export/books.csv?book={book.slug}", headers={"Accept": "text/csv"})
    assert response["Content-Disposition"] == f'attachment; filename="{book.slug}-books.csv"'
    header, row = response.getvalue().decode().splitlines()
    assert header.startswith("\ufeffslug,title")
    assert row.startswith(f"{book.slug},Café")


def test_search(api, book):
    found = api.get("/api/v1/search/", {"q": "baking pastry", "book": book.slug, "limit": 2}).json()
    assert [passage["book"] for passage in found["results"]] == [book.slug] * 2


@pytest.mark.parametrize(
    ("route", "status", "reason"),
    [
        ("chunks/?book=%00", 400, "book:"),
        ("chunks/?book=absent", 400, "absent"),
        ("chunks/?collection=absent", 400, "absent"),
        ("chunks/?book=a&book=b", 400, "only once"),
        ("chunks/?cursor=a:é", 400, "cursor"),
        ("chunks/?limit=0", 400, "limit:"),
        ("chunks/?limit=99999999999999999999999", 400, "limit:"),
        ("quotations/?speeker=Ann", 400, "speeker"),
        ("search/", 400, "q:"),
        ("search/?q=%00", 400, "q:"),
        ("export/books.csv?collection=%00", 400, "collection:"),
        ("export/auth_user.csv", 404, "books"),
        ("export/books.xlsx", 404, "csv"),
        ("absent/", 404, "/api/v1/"),
    ],
)
def test_a_bad_request_gets_its_reason(api, route, status, reason):
    response = api.get(f"/api/v1/{route}")
    assert response.status_code == status
    assert reason in response.json()["detail"]


def test_the_schema_is_valid_and_has_every_column(api, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema")
    schemas = api.get("/api/v1/schema/?format=json").json()["components"]["schemas"]
    assert list(schemas["ChunkScoresRow"]["properties"]) == TABLES["chunk_scores"].column_names


def test_the_docs_page_loads_nothing_from_elsewhere(page, live_server, api):
    cookie = {"name": "sessionid", "value": api.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([cookie])
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{live_server.url}/api/v1/docs/")
    page.get_by_text("/api/v1/quotations/").wait_for()
    assert all(url.startswith((live_server.url, "data:")) for url in requested)
