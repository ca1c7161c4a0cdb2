import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Book
from narrdb.books import api
from narrdb.pipeline.runner import bring_up_to_date

STORY = "“Good morning 🌅,” said Ann.\n\n“It is nearly noon,” said her brother Tom.\n"


@pytest.fixture
def upload(client, curator):
    client.force_login(curator)

    def post(name, content, **fields):
        return client.post("/api/v1/books/", {"file": SimpleUploadedFile(name, content), **fields})

    return post


def test_a_book_from_upload_to_ready(upload, client):
    response = upload("noon.txt", STORY.encode(), slug="noon", collection="Shelf", form="Prose")
    assert response.status_code == 201
    assert response.json()["results"][0]["book"]["status"] == "queued"
    bring_up_to_date(Book.objects.get(collections__name="Shelf").pk)
    status = client.get("/api/v1/books/noon/").json()
    assert {status["status"], *(stage["status"] for stage in status["stages"])} == {"ready", "done"}
    assert client.post("/api/v1/books/noon/rerun/").status_code == 202

    assert client.get("/api/v1/books/noon/text/").json()["text"] == STORY
    span = client.get("/api/v1/books/noon/text/?start_char=14&end_char=22").json()
    assert span["text"] == "🌅,” said"
    assert client.get("/api/v1/books/noon/text/?end_char=9999").status_code == 400

    again = upload("copy.txt", STORY.encode())
    assert (again.status_code, again.json()["results"][0]["book"]["slug"]) == (200, "noon")


def test_an_archive_says_what_became_of_each_file(upload):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("a.txt", STORY)
        files.writestr("b.txt", " \n")
    good, bad = upload("books.zip", archive.getvalue()).json()["results"]
    assert (good["is_new"], good["refusal"], bad["book"]) == (True, "", None)
    assert "b.txt" in bad["refusal"]


@pytest.mark.parametrize(
    ("content", "fields", "reason"),
    [
        (b" ", {}, "a.txt"),
        (b"Text.", {"slug": "a b"}, "slug"),
        (b"Text.", {"form": "poem"}, "prose"),
        (b"Text.", {"colection": "Shelf"}, "colection"),
        (b"Text. " * 4000, {}, "limit"),
    ],
    ids=range(5),
)
def test_a_refused_upload_stores_nothing(upload, monkeypatch, content, fields, reason):
    monkeypatch.setattr(api, "MAX_ARCHIVE_BYTES", 1000)
    response = upload("a.txt", content, **fields)
    assert (response.status_code, Book.objects.count()) == (400, 0)
    assert reason in response.json()["detail"]


def test_a_reader_may_neither_upload_nor_rerun(api, add_text):
    file = SimpleUploadedFile("a.txt", b"Text.")
    assert api.post("/api/v1/books/", {"file": file}).status_code == 403
    assert api.post(f"/api/v1/books/{add_text('One.').slug}/rerun/").status_code == 403
