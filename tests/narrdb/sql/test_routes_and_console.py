import io
import json

import pyarrow.parquet as pq
import pytest
from django.test import Client
from playwright.sync_api import expect

from annotations.models import SavedQuery
from narrdb.tables.formats import FORMATS

SERIES = "SELECT generate_series(1, :last::int) AS n"
SAVED = {"title": "Counting", "sql": SERIES, "parameters": {"last": 2}}


def as_user(user):
    client = Client()
    client.force_login(user)
    return client


def post(client, path, body):
    return client.post(f"/api/v1/{path}", body, content_type="application/json")


@pytest.fixture
def api(reader):
    return as_user(reader)


def test_a_query_goes_in_the_address_or_the_body(api):
    expected = {"columns": ["n"], "results": [{"n": 1}, {"n": 2}], "truncated": False, "cut": None}
    assert api.get("/api/v1/sql/", {"sql": SERIES, "last": 2}).json() == expected
    assert post(api, "sql/", {"sql": SERIES, "parameters": {"last": 2}}).json() == expected

    refused = api.get("/api/v1/sql/", {"sql": "SELECT * FROM auth_user"})
    assert refused.status_code == 400
    assert "can only read the schema corpus" in refused.text


def test_a_stranger_runs_nothing(client, db):
    for path in ("api/v1/sql/", "api/v1/sql.csv", "api/v1/queries/"):
        assert client.get(f"/{path}", {"sql": "SELECT 1"}).status_code in {401, 403}
    assert client.get("/sql/", {"sql": "SELECT 1"}).status_code == 302


def test_downloads_hold_the_rows(api):
    def download(extension):
        return api.get(f"/api/v1/sql.{extension}", {"sql": SERIES, "last": 2}).getvalue()

    assert download("csv").decode() == "\ufeffn\r\n1\r\n2\r\n"
    assert list(map(json.loads, download("jsonl").splitlines())) == [{"n": 1}, {"n": 2}]
    assert pq.read_table(io.BytesIO(download("parquet"))).to_pydict() == {"n": [1, 2]}
    assert api.get("/api/v1/sql.xlsx", {"sql": "SELECT 1"}).status_code == 404


def test_a_cut_result_says_so_on_every_route(api, monkeypatch):
    monkeypatch.setenv("NARRDB_SQL_ROWS", "2")
    query, sentence = {"sql": SERIES, "last": 3}, "The result was cut at its limit of 2 rows."

    answer = api.get("/api/v1/sql/", query).json()
    assert (answer["truncated"], answer["cut"], len(answer["results"])) == (True, sentence, 2)
    assert sentence in api.get("/sql/", query).text
    for extension in FORMATS:
        refused = api.get(f"/api/v1/sql.{extension}", query)
        assert refused.status_code == 400
        assert sentence in refused.text
        part = api.get(f"/api/v1/sql.{extension}", query | {"allow_cut": "true"})
        assert part.headers["Narrdb-Cut"] == sentence
        assert f"query-cut-at-2-rows.{extension}" in part.headers["Content-Disposition"]


def test_a_saved_query_is_shared_and_keeps_its_meaning(api, annotator):
    other = as_user(annotator)
    assert [post(api, "queries/", SAVED).json()["slug"] for _ in range(2)] == ["counting"] * 2
    assert post(other, "queries/", SAVED | {"parameters": {}}).json()["slug"] == "counting-2"
    assert post(api, "queries/", SAVED | {"title": "own axis"}).json()["slug"] == "own-axis-2"
    assert post(api, "queries/", SAVED | {"sql": "DROP VIEW books"}).status_code == 400
    assert SavedQuery.objects.count() == 3

    assert len(other.get("/api/v1/sql/?saved=counting").json()["results"]) == 2
    assert len(other.get("/api/v1/sql/?saved=counting&last=5").json()["results"]) == 5
    listed = {one["slug"]: one["user"] for one in other.get("/api/v1/queries/").json()["results"]}
    assert (listed["counting"], listed["women-on-money"]) == ("reader", None)


def test_only_its_author_or_a_curator_deletes_a_query(api, annotator, curator):
    other = as_user(annotator)
    for allowed in (api, as_user(curator)):
        post(api, "queries/", SAVED)
        assert other.delete("/api/v1/queries/counting/").status_code == 403
        assert other.post("/sql/delete/counting/").status_code == 403
        assert allowed.delete("/api/v1/queries/counting/").status_code == 204
        assert api.get("/api/v1/queries/counting/").status_code == 404
        assert allowed.delete("/api/v1/queries/own-axis/").status_code == 403


def test_the_console_keeps_text_as_text(api):
    markup = "</textarea><b id=x>"
    post(api, "queries/", {"title": markup, "description": markup, "sql": f"SELECT '{markup}'"})
    for query in (
        {"saved": SavedQuery.objects.get().slug},
        {"sql": f'SELECT :a AS "{markup}"', "a": markup},
        {"sql": f"SELECT '{markup}'::int"},
    ):
        text = api.get("/sql/", query).text
        assert markup not in text
        assert "&lt;b id=x&gt;" in text


def test_ask_download_save_and_read_in_a_browser(page, live_server, corpus, api):
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    session = api.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    expect.set_options(timeout=30_000)

    page.goto(f"{live_server.url}/sql/")
    page.get_by_label("Query", exact=True).fill(
        "SELECT book, start_char, text\nFROM quotations WHERE text LIKE '%' || :word || '%'"
    )
    page.locator("#parameter-word").fill("crumbs")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Result")).to_contain_text("You have crumbs in your beard.")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "crumbs in your beard" in download.value.path().read_text()

    page.get_by_role("button", name="Save…").click()
    page.get_by_label("Title").fill("Crumbs")
    page.get_by_role("button", name="Save query").click()
    page.wait_for_url("**/sql/?saved=crumbs")
    assert SavedQuery.objects.get().parameters == {"word": "crumbs"}
    link = page.get_by_role("link", name="Read", exact=True).get_attribute("href")
    assert link.endswith(f"at={corpus.text.index('You have crumbs')}")
    assert api.get(link).status_code == 200
    assert problems == []
