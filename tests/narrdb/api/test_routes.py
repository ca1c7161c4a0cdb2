import io
import json
import re
from pathlib import Path

import pytest
from django.core.management import call_command
from django.test import Client

from analysis.errors import UserError
from annotations.actions.accounts import issue_token
from narrdb.tables.registry import TABLES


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
    assert client.post("/api/v1/chunks/", headers=old).status_code == 405
    new = token(reader.username, "--new")
    assert client.get("/api/v1/books/", headers=old).status_code == 401
    assert client.get("/api/v1/books/", headers=new).status_code == 200
    with pytest.raises(UserError, match="no active user"):
        token("nobody")


def test_the_pages_of_every_table_add_up_to_its_export(api, full_tables, add_text):
    add_text("Another text.", title="Another")
    index = api.get("/api/v1/").json()
    for name in TABLES:
        lines = api.get(f"/api/v1/export/{name}.jsonl").getvalue().splitlines()
        url, rows = f"{index[name]}?limit={len(lines) // 4 + 1}", []
        while url:
            page = api.get(url).json()
            rows += page["results"]
            url = page["next"]
        assert rows == [json.loads(line) for line in lines] != []


def test_filters_hold_on_every_page_and_in_an_export(api, book):
    everything = api.get("/api/v1/quotations/?limit=1000").json()["results"]
    expected = [
        {"text": row["text"]}
        for row in everything
        if row["speaker_gender"] == "male" and row["turn"] >= 5 and "the" in row["text"].lower()
    ]
    query = "speaker_gender=male&turn__gte=5&text__contains=THE&columns=text"
    url, rows = f"/api/v1/quotations/?limit=2&{query}", []
    while url:
        page = api.get(url).json()
        url, rows = page["next"], rows + page["results"]
    lines = api.get(f"/api/v1/export/quotations.jsonl?{query}").getvalue().splitlines()
    assert rows == list(map(json.loads, lines)) == expected
    assert len(expected) > 2


def test_a_user_is_throttled_alone(api, curator, settings):
    settings.NARRDB_API_RATE = 2
    *served, refused = (api.get("/api/v1/") for _ in range(3))
    assert [response.status_code for response in (*served, refused)] == [200, 200, 429]
    assert 0 < int(refused["Retry-After"]) <= 60
    api.force_login(curator)
    assert api.get("/api/v1/").status_code == 200


def test_users_manage_their_own_token(api, curator):
    def works(key):
        return (
            Client().get("/api/v1/", headers={"Authorization": f"Token {key}"}).status_code == 200
        )

    others = issue_token(curator)
    first, second = (api.post("/token/", follow=True).context["key"] for _ in range(2))
    assert second in api.get("/token/").text
    assert second not in str(dict(api.session))
    assert (works(first), works(second)) == (False, True)
    assert others not in api.post("/token/", {"revoke": ""}, follow=True).text
    assert (works(second), works(others)) == (False, True)


def test_the_pandas_example_in_the_docs(transactional_db, live_server, full_tables, curator):
    page = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")
    code = re.search("```python\n(.*?)```", page, re.DOTALL)[1]
    code = code.replace("http://127.0.0.1:8000", live_server.url)
    names = {}
    exec(code.replace("YOUR-TOKEN", issue_token(curator)), names)
    assert names["words"]["female"] > 0 < names["words"]["male"]
    assert names["vectors"].shape == (full_tables.chunks.count(), 384)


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
        ("quotations/?turn=first", 400, "whole number"),
        ("quotations/?confidence__lte=nan", 400, "a number"),
        ("quotations/?columns=text,speeker", 400, "speeker"),
        ("labels/?created__gte=2020-13-01", 400, "date"),
        ("bundle.zip", 400, "collection:"),
        ("books/absent/", 404, "absent"),
        ("search/", 400, "(q)"),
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
