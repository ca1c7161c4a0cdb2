import json

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from analysis.errors import UserError
from annotations.models import Axis, AxisBuild, PairSet
from narrdb.axes.validation import read_pairs
from narrdb.axes.versions import find_axis
from narrdb.books.stage import EncodeStage
from narrdb.pipeline import jobs
from tests.books import rerun

SEA = {"name": "Sea", "positive": "sea, boat, harbour", "negative": "kitchen; bread; chair"}
DEFAULTS = {"construction": "words", "contexts": 10, "seed": 0}
PAIRS = b"positive,negative\nThe ship sailed over the waves.,She baked a pie in the oven.\n"


@pytest.fixture
def axis(capsys):
    def command(*arguments):
        call_command("axis", *arguments)
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return command


@pytest.fixture
def editor(client, curator):
    curator.user_permissions.add(Permission.objects.get(codename="add_axis"))
    client.force_login(curator)
    return client


def scores(book, name):
    return rerun(book).arcs.get(axis__name=name, axis__is_current=True).scores


def test_a_new_axis_scores_stored_vectors_and_keeps_its_versions(book, axis, monkeypatch):
    monkeypatch.delattr(EncodeStage, "compute")
    axis("add", "Sea", "--positive=sea,boat", "--negative=kitchen,bread")
    first = scores(book, "sea")
    assert len(first) == book.chunks.count()
    assert axis("add", "sea")[0]["version"] == 1

    assert axis("add", "sea", "--negative=horse")[0]["version"] == 2
    assert scores(book, "sea") != first
    axis("use", "sea", "1")
    assert scores(book, "sea") == first
    axis("retire", "sea")
    assert not Axis.objects.filter(name="sea", is_current=True)
    with pytest.raises(UserError, match="cannot be retired"):
        axis("retire", "gender")


def test_contexts_agree_with_bare_words_and_more_books_move_nothing(book, axis, analysed):
    [found] = axis("add", "gender", "--contexts=10")
    assert (found["version"], found["construction"]) == (2, "contexts")
    assert 0.2 < found["agreement"] < 0.95
    assert 0.1 < found["agreement_chance"] < 0.95
    assert 0.7 < found["stability_chance"] < found["stability"] < 1
    assert max(word["contexts"] for word in found["words"]) == 10
    assert "“gal”" in found["notes"][0]
    before = scores(book, "gender")
    analysed("He was a man, and she was a gal.")
    assert scores(book, "gender") == before


def test_a_pole_that_never_occurs_is_named(book, axis):
    with pytest.raises(UserError, match="None of the words for “zebra” occurs"):
        axis("add", "zoo", "--positive=zebra", "--negative=she", "--contexts=5")
    assert not Axis.objects.filter(name="zoo")


def test_a_later_version_cancels_a_waiting_build(book, editor):
    editor.post("/axes/new/", SEA | DEFAULTS | {"construction": "contexts"})
    build = AxisBuild.objects.get()
    editor.post("/axes/new/", SEA | DEFAULTS)
    jobs.run_job("axisbuild", build.pk)
    assert find_axis("sea").construction == "words"


def test_the_pages(book, editor):
    assert "both poles" in editor.post("/axes/new/", SEA | DEFAULTS | {"negative": "Boat"}).text
    page = editor.post("/axes/new/", SEA | DEFAULTS, follow=True)
    assert "Sea: sea against kitchen" in page.text
    assert all(len(passages) == 5 for _, _, passages in page.context["poles"])

    page = editor.post("/axes/sea/", {"pairs": SimpleUploadedFile("<i>.csv", PAIRS)}, follow=True)
    assert page.context["checks"]["pairs"][0]["accuracy"] == 1
    assert "&lt;i&gt;.csv" in page.text
    editor.post("/axes/sea/", {"remove": PairSet.objects.get().pk})
    assert not PairSet.objects.all()

    page = editor.post("/axes/gender/", {"compare": "", **DEFAULTS}, follow=True)
    assert "Waiting for a worker" in page.text
    jobs.run_job("axisbuild", AxisBuild.objects.get().pk)
    assert editor.get("/axes/gender/", headers={"HX-Request": "1"})["HX-Refresh"] == "true"
    assert editor.get("/axes/gender/").context["checks"]["agreement"] > 0
    assert find_axis("gender").version == 1
    assert "Sea" in editor.get("/axes/").text


def test_the_api(editor, reader):
    body = {"name": "sea", "positive": ["sea", "boat"], "negative": ["kitchen"]}
    assert editor.post("/api/v1/axes/", body, "application/json").status_code == 201
    sent = editor.post("/api/v1/axes/sea/pairs/", {"file": SimpleUploadedFile("p.csv", PAIRS)})
    assert sent.json()["pairs"][0]["pairs"] == 1
    assert editor.put("/api/v1/axes/sea/", {"version": 2}, "application/json").status_code == 404

    editor.force_login(reader)
    assert editor.get("/api/v1/axes/sea/").json()["version"] == 1
    assert editor.post("/api/v1/axes/", body, "application/json").status_code == 403
    assert editor.delete("/api/v1/axes/sea/").status_code == 403
    assert editor.post("/axes/sea/", {"retire": ""}).status_code == 403


def test_pairs_as_people_save_them():
    typed = "My pairs\r\n\r\nNegative;Axis;POSITIVE\r\nÉté;Sea;Mer\r\n;;\r\na;class;b\r\n"
    assert read_pairs(typed.encode("utf-16"), "sea") == [["Mer", "Été"]]
    with pytest.raises(UserError, match="needs both"):
        read_pairs(b"positive,negative\nalone,\n", "sea")
