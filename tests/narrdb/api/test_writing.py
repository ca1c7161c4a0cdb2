import json
from uuid import uuid4

import pytest
from django.test import Client

from annotations.actions.accounts import issue_token
from annotations.actions.team import assign
from annotations.kinds.concept import concepts
from annotations.models import Edit
from tests.books import make_user, who


@pytest.fixture
def post(client, book):
    def send(user, route="labels/", **body):
        client.force_login(user)
        text = json.dumps({"book": book.slug, **body})
        return client.post(f"/api/v1/{route}", text, content_type="application/json")

    return send


def at(row):
    return {"start_char": row.start_char, "end_char": row.end_char}


def test_every_kind_of_label_comes_into_force(client, post, book, annotator, curator):
    def label(kind, user=annotator, **body):
        response = post(user, kind=kind, **body)
        assert response.status_code == 201, response.json()
        return response.json()

    first, second = book.turns.all()[:2]
    token = str(uuid4())
    saved = label("speaker", **at(first), value="Ann Ax", token=token)
    retried = post(annotator, kind="speaker", **at(first), value="Ann Ax", token=token)
    assert (retried.status_code, retried.json()) == (200, saved)
    ann = saved["value_id"]
    label("speaker", **at(second), value="_group")
    assert list(book.turns.values_list("speaker", "answer")[:2]) == [(ann, ""), (None, "_group")]

    label("gender", character="ann ax", value="other")
    label("name", character=ann, value="Anna Ax")
    label("alias", character=ann, value="the pilot")
    label("narrator", value=ann)
    found = who(book, "the pilot")
    assert (found.name, found.gender, found.is_narrator) == ("Anna Ax", "other", True)
    label("narrator", value=None)
    assert not who(book, "Anna Ax").is_narrator
    pilot = label("split", character=ann, value="the pilot")["value_id"]
    merged = label("merge", character=pilot, value="Anna Ax")
    assert who(book, "the pilot").pk == ann
    undoing = post(annotator, f"edits/{merged['edit']['id']}/undo/").json()
    assert undoing["undoes"] == merged["edit"]["id"]
    label("type", character=pilot, value="VEH")
    assert (who(book, "the pilot").pk, who(book, "the pilot").type) == (pilot, "VEH")
    label("author_gender", value="other")
    assert client.get("/api/v1/books/").json()["results"][0]["author_gender"] == "other"

    mention = book.mentions.first()
    label("mention", **at(mention), value=ann)
    assert book.mentions.first().entity_id == ann
    label("mention", **at(mention), type="LOC")
    assert book.mentions.first().type == "LOC"

    later = next(one[1] for t in book.turns.all() if len(one := list(t.quotations.all())) > 1)
    label("quotation", **at(later), value="split")
    assert book.turns.filter(start_char=later.start_char).exists()
    label("quotation", **at(later), value="remove")
    assert not book.quotations.filter(**at(later)).exists()
    label("quotation", **at(later), value="add")
    start = book.text.index(" ", later.start_char) + 1
    label("quotation", **at(later), value="move", new_start_char=start, new_end_char=later.end_char)
    assert book.quotations.filter(start_char=start, end_char=later.end_char).exists()
    label("structure", **at(book.segments.first()), value="Victory")
    assert book.segments.first().category == "victory"
    label("concept", curator, value="high")
    assert concepts([book])[book.pk] == "high"
    label("skip", curator, start_char=book.body_end - 9, end_char=book.body_end, value="note")
    assert book.skips.get().reason == "note"
    second = book.sections.get(position=1).start_char
    label("work", start_char=second, value="The Storm")
    assert book.sections.get(position=1).work == "The Storm"
    label("section", start_char=second, value=None)
    assert not book.sections.filter(start_char=second).exists()

    url, edits = f"/api/v1/edits/?book={book.slug}&user=annotator&limit=5", []
    while url:
        page = client.get(url).json()
        edits, url = edits + page["results"], page["next"]
    assert [edit["id"] for edit in edits] == [
        edit.pk for edit in Edit.objects.filter(user=annotator)
    ]
    assert [edit["undone_by"] for edit in edits if edit["undone_by"]] == [undoing["id"]]


def test_bad_input_gets_its_reason_and_stores_nothing(client, post, book, annotator):
    span = at(book.turns.first())
    ann = post(annotator, kind="speaker", **span, value="Ann Ax").json()["value_id"]
    good = [
        {"kind": "speaker", "book": book.slug, **span, "value": "X", "token": str(uuid4())},
        {"kind": "quotation", **span, "value": "move", "new_start_char": 1, "new_end_char": 2},
        {"kind": "mention", **at(book.mentions.first()), "type": "LOC"},
        {"kind": "mention", **at(book.mentions.first()), "value": "X"},
        *({"kind": kind, "value": "X"} for kind in ("narrator", "author_gender")),
        *(
            {"kind": kind, "character": ann, "value": "X"}
            for kind in ("gender", "name", "alias", "split", "merge", "type")
        ),
    ]
    bad = ["a\0", "\ud800", "", "x" * 201, 10**50, -1, 1.5, float("nan"), ["X"], {"a": 1}]
    bodies = [{**body, field: value} for body in good for field in body for value in bad]
    bodies += [{**good[0], "\ud800": 1}, {**good[0], "value": True}, {**good[0], "end_char": 0}]
    texts = [json.dumps({"book": book.slug, **body}) for body in bodies]
    for text in [*texts, "", "[]", "{", "[" * 9000, "9" * 5000, " " * 20_000 + "{}", b"\xff{}"]:
        response = client.post("/api/v1/labels/", text, content_type="application/json")
        assert response.status_code == 400, text
        assert response.json()["detail"]
    assert client.post("/api/v1/labels/", good[0]).status_code == 415
    assert post(annotator, f"edits/{10**30}/undo/").status_code == 404
    assert client.get(f"/api/v1/edits/?before={10**30}").status_code == 200
    assert client.get("/api/v1/edits/?user=%00").status_code == 400
    assert Edit.objects.count() == 1


def test_roles_and_blind_labels(client, post, book, reader, annotator, curator):
    colleague = make_user("colleague", "add_label")
    public = post(annotator, kind="author_gender", value="male").json()["edit"]["id"]
    assign(book, [annotator], user=curator, is_blind=True)
    blind = post(annotator, kind="speaker", **at(book.turns.first()), value="Secret Sam").json()
    assert post(reader, kind="author_gender", value="male").status_code == 403
    for user in (reader, colleague):
        assert post(user, f"edits/{public}/undo/").status_code == 403
    assert post(colleague, f"edits/{blind['edit']['id']}/undo/").status_code == 404
    for meant in (blind["value_id"], "secret sam"):
        refusal = post(colleague, kind="gender", character=meant, value="male")
        assert "has no character" in refusal.json()["detail"]
    assert post(annotator, kind="gender", character="Secret Sam", value="male").status_code == 201
    for user, sees in [(reader, False), (colleague, False), (annotator, True), (curator, True)]:
        client.force_login(user)
        assert ("Secret Sam" in client.get("/api/v1/edits/").text) == sees
        assert "Secret Sam" not in client.get("/api/v1/labels/").text

    strict, undo = Client(enforce_csrf_checks=True), f"/api/v1/edits/{public}/undo/"
    assert strict.post(undo).status_code == 401
    key = {"Authorization": f"Token {issue_token(curator)}"}
    undoing = strict.post(undo, headers=key).json()
    assert undoing["undoes"] == public
    assert strict.post(undo, headers=key).json() == undoing
    assert strict.post(f"/api/v1/edits/{undoing['id']}/undo/", headers=key).status_code == 400
    strict.force_login(curator)
    assert strict.post(undo).status_code == 403


def test_assigning_discussing_deciding_and_closing(post, book, reader, annotator, curator):
    turn, work = book.turns.first(), {"annotators": ["annotator"], "is_blind": True}
    for user, route, body, status in [
        (annotator, "assignments/", work, 403),
        (curator, "assignments/", {"annotators": ["nobody"]}, 400),
        (curator, "assignments/", {"annotators": [1]}, 400),
        (curator, "assignments/", {**work, "first": 99}, 400),
        (curator, "assignments/", {**work, "blind": True}, 400),
        (curator, f"assignments/{10**30}/close/", {}, 404),
        (reader, "comments/", {**at(turn), "text": "Hm."}, 403),
        (annotator, "comments/", {"text": "Hm."}, 400),
        (annotator, "decisions/", {**at(turn), "value": "Tom"}, 403),
        (curator, "decisions/", {"start_char": 0, "end_char": 1, "value": "Tom"}, 400),
        (curator, "decisions/", {"character": "Tom", "value": 3}, 400),
    ]:
        assert post(user, route, **body).status_code == status, (route, body)

    made = post(curator, "assignments/", **work).json()
    assert (made["annotators"], made["closed"]) == (["annotator"], None)
    vote = post(annotator, kind="speaker", **at(turn), value="Secret Sam").json()
    assert post(curator, "comments/", **at(turn), text="Sam?").status_code == 201
    assert post(curator, "decisions/", **at(turn), value=vote["value_id"]).status_code == 201
    assert not book.labels.public().exists()
    assert not book.comments.public().exists()
    closing = f"assignments/{made['id']}/close/"
    assert post(annotator, closing).status_code == 403
    assert post(curator, closing).json()["closed"]
    turn.refresh_from_db()
    assert (turn.spoken_by, turn.source) == ("Secret Sam", "curator")
    post(curator, "decisions/", character="Tom", value="other")
    assert who(book, "Tom").gender == "other"
