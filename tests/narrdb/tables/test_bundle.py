import hashlib
import io
import json
import re
import zipfile

import pandas as pd
import pytest
from django.core.management import call_command

from analysis.errors import UserError
from annotations.kinds.speaker import label_speaker
from annotations.models import Collection


@pytest.fixture
def shelf(book, add_text):
    add_text("Not on the shelf.")
    collection = Collection.objects.create(name="Sea/Stories")
    collection.books.add(book)
    return collection


def opened(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return archive, json.loads(archive.read("manifest.json"))


def test_the_manifest_accounts_for_every_file(shelf, book, tmp_path):
    call_command("bundle", shelf.name, "--output", tmp_path / "bundle.zip")
    archive, manifest = opened((tmp_path / "bundle.zip").read_bytes())
    listed = {file["name"] for file in manifest["files"]}
    assert set(archive.namelist()) - listed == {"manifest.json", "SHA256SUMS"}
    for file in manifest["files"]:
        data = archive.read(file["name"])
        frame = pd.read_parquet(io.BytesIO(data))
        assert hashlib.sha256(data).hexdigest() == file["sha256"]
        assert (len(frame), list(frame)) == (file["rows"], list(file["columns"]))
        assert set(frame.get("book", [])) <= {book.slug}
    [entry] = manifest["books"]
    assert entry["sha256"] == hashlib.sha256(book.text.encode()).hexdigest()
    assert "MiniLM" in json.dumps(entry["stages"]["encode"])
    assert manifest["versions"]["narrdb"] in manifest["citation"]


def test_the_checksum_changes_only_with_the_data(shelf, book, client, curator):
    def manifest():
        response = client.get("/api/v1/bundle.zip", {"collection": shelf.name, "tables": "csv"})
        assert response["Content-Disposition"] == 'attachment; filename="Sea-Stories.zip"'
        return opened(response.getvalue())[1]

    client.force_login(curator)
    before = manifest()["sha256"]
    assert manifest()["sha256"] == before
    label = label_speaker(book, book.turns.first().span, "Ann", user=curator)
    after = manifest()
    assert after["sha256"] != before
    assert after["last_label"] == label.pk


def test_an_empty_collection_leaves_no_file(db, tmp_path):
    Collection.objects.create(name="Empty")
    with pytest.raises(UserError, match="no books"):
        call_command("bundle", "Empty", "--output", tmp_path / "bundle.zip")
    assert not list(tmp_path.iterdir())


def test_the_books_words_are_in_it_only_by_choice(shelf, book, client, reader):
    def quoting(**choice):
        given = {"collection": shelf.name, "tables": "jsonl", **choice}
        archive, manifest = opened(client.get("/api/v1/bundle.zip", given).getvalue())
        assert manifest["holds_texts"] == bool(choice)
        assert b"start_char" in archive.read("quotations.jsonl")
        return {name for name in archive.namelist() if runs(archive.read(name).decode()) & story}

    def runs(text):
        words = re.findall(r"\w+", text)
        return {tuple(words[at : at + 7]) for at in range(len(words) - 6)}

    story = runs(book.text[book.body_start : book.body_end])
    client.force_login(reader)
    assert quoting() == set()
    assert quoting(texts="true") >= {f"{name}.jsonl" for name in ("texts", "chunks", "turns")}
