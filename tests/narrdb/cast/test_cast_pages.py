from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from analysis.document.spans import Span
from annotations.actions.team import assign
from annotations.character_names import add_character
from annotations.exchange.cast import import_cast
from annotations.kinds.gender import label_gender
from annotations.kinds.merge import merge_all
from annotations.kinds.name import rename
from annotations.kinds.narrator import set_narrator
from annotations.kinds.narrator_from import set_narrator_from
from annotations.kinds.speaker import label_speaker, label_speakers
from annotations.labelling.recording import recording
from annotations.models import Character, Edit, Entity, Label
from narrdb.cast.character import spread
from tests.books import make_user, who

HTML = "<img src=x onerror=alert(1)>"


def add_speakers(book, user, *names):
    """Characters whom no change of the model's weights can take away."""
    label_speakers(
        book, [(t.span, n) for t, n in zip(book.turns.all(), names, strict=False)], user=user
    )
    return [who(book, name) for name in names]


def names_in(response):
    return [entity.name for entity, _ in response.context["rows"]]


def undo_receipt(client, book, response):
    edit = response.context["receipt"].edit
    return client.post(f"/books/{book.slug}/history/{edit.pk}/undo/", follow=True)


def test_each_change_to_a_character_is_in_force_and_can_be_undone(client, book, annotator):
    import_cast(book, "name\nMrs. O’Hara\nZed".encode(), user=annotator)
    ann = who(book, "Mrs. O’Hara")
    client.force_login(annotator)
    cast = f"/books/{book.slug}/characters/"

    def change(what, value):
        response = client.post(f"{cast}{ann.pk}/", {"change": what, "value": value}, follow=True)
        ann.refresh_from_db()
        return response

    for what, value, field, expected in [
        ("name", HTML, "name", HTML),
        ("alias", "the pilot", "aliases", ["the pilot"]),
        ("gender", "other", "gender", "other"),
        ("narrator", "this", "is_narrator", True),
        ("type", "GPE", "type", "GPE"),
    ]:
        before = getattr(ann, field)
        response = change(what, value)
        assert getattr(ann, field) == expected
        assert not response.context["receipt"].is_overruled
        assert HTML not in response.text + undo_receipt(client, book, response).text
        ann.refresh_from_db()
        assert getattr(ann, field) == before

    change("alias", "the pilot")
    for query in ("mrs o'hara", "THE PILOT"):
        assert names_in(client.get(cast, {"q": query})) == [ann.name]
    assert names_in(client.get(cast, {"q": "\0%", "page": "x", "section": "x"})) == []
    change("split", "the pilot")
    assert who(book, "the pilot") != ann

    change("type", "NONE")
    assert ann.name not in names_in(client.get(cast))
    assert names_in(client.get(cast, {"section": "none"})) == [ann.name]
    change("type", "PER")
    assert ann.name in names_in(client.get(cast))

    assert client.post(cast, {"narrator": ann.pk}, follow=True).context["narrator"] == ann
    assert client.post(cast, {"narrator": "nobody"}, follow=True).context["narrator"] is None
    client.post(cast, {"author_gender": "other"})
    book.refresh_from_db()
    assert book.author_gender == "other"

    edits = Edit.objects.count()
    for what, value in [("name", "zed"), ("alias", "\0"), ("gender", "\0"), ("", "")]:
        assert change(what, value).status_code == 400
    assert 'value="zed"' in change("name", "zed").text
    assert Edit.objects.count() == edits


def test_the_narrator_of_a_part_is_not_shown_as_the_whole_books(client, book, annotator):
    [ann], cast = add_speakers(book, annotator, "Ann Ax"), f"/books/{book.slug}/characters/"
    set_narrator(book, None, user=annotator)
    set_narrator_from(book, middle := book.sections.last().start_char, ann, user=annotator)
    client.force_login(annotator)

    shown = client.get(cast).context
    assert shown["narrator"] is None
    assert shown["narrators"] == [(ann, middle), (None, book.body_start)]


def test_a_bulk_change_is_previewed_and_is_one_edit(client, book, annotator, curator):
    ann, bea, cid = add_speakers(book, annotator, "Ann Ax", "Bea Bx", "Cid Cx")
    label_gender(ann, "female", user=annotator)
    label_gender(cid, "male", user=curator)
    client.force_login(annotator)
    address, ids = f"/books/{book.slug}/characters/change/", [ann.pk, bea.pk, cid.pk]
    three = Entity.objects.filter(pk__in=ids).order_by("name")

    merging = {"change": "merge", "id": ids[:2], "with": "cid cx", "into": ann.pk}
    preview = client.get(address, merging).context
    quotations = book.quotations.filter(turn__speaker__in=[bea, cid]).count()
    assert list(preview["touched"].values()) == [0, quotations, 3, 0]
    assert preview["clashing_genders"] == ["female", "male"]
    assert preview["aliases"] in (["Bea Bx", "Cid Cx"], ["Cid Cx", "Bea Bx"])

    for form, field, expected, is_overruled in [
        (merging, "merged_into", [None, ann.pk, ann.pk], False),
        ({"change": "type", "type": "LOC", "id": ids}, "type", ["LOC"] * 3, False),
        (
            {"change": "gender", "gender": "other", "id": ids},
            "gender",
            ["other", "other", "male"],
            True,
        ),
    ]:
        before, edits = list(three.values()), Edit.objects.count()
        assert client.get(address, form).status_code == 200
        response = client.post(address, form, follow=True)
        assert Edit.objects.count() == edits + 1
        assert list(three.values_list(field, flat=True)) == expected
        assert response.context["receipt"].is_overruled == is_overruled
        undo_receipt(client, book, response)
        assert list(three.values()) == before

    merge_all([ann, bea], ann, user=curator)
    assert client.get(f"/books/{book.slug}/characters/{bea.pk}/").url.endswith(f"/{ann.pk}/")
    edits = Edit.objects.count()
    for form in [
        {"change": "merge", "id": ids},  # one has been merged meanwhile
        {"change": "merge", "id": ann.pk},
        {"change": "merge", "id": ann.pk, "with": "Nobody At All"},
        {"change": "gender", "id": ann.pk, "gender": "x"},
        {"change": "type", "id": "9" * 30, "type": "LOC"},
    ]:
        for send in (client.get, client.post):
            assert "Nothing was saved" in send(address, form, follow=True).text
    assert Edit.objects.count() == edits


def test_the_evidence_is_that_of_the_mentions(client, book, reader):
    client.force_login(reader)
    passages = 0
    for character in Character.objects.filter(book=book):
        shown = client.get(f"/books/{book.slug}/characters/{character.pk}/").context
        mentions = list(character.mentions.all())
        said = Counter(mention.text.lower() for mention in mentions)
        she, he, _ = shown["pronouns"]
        assert she.count == sum(said[word] for word in ("she", "her", "hers", "herself"))
        assert he.count == sum(said[word] for word in ("he", "him", "his", "himself"))
        for passage in she.passages + he.passages:
            assert book.text.startswith(passage.word, passage.offset)
            passages += 1
        attached = [word for one in mentions for word in one.attributes or ()]
        done = Counter(lemma for role, lemma, _, _, *no in attached if role == "agent" and not no)
        listed = shown["words"]["What they do"]
        assert all(done[lemma] == uses for lemma, uses, _ in listed)
        assert [uses for _, uses, _ in listed] == sorted(done.values(), reverse=True)[:14]
    assert passages


@pytest.mark.parametrize(("count", "chosen"), [(0, []), (2, [0, 1]), (30, [5, 15, 25])])
def test_passages_are_spread_through_the_book(count, chosen):
    assert [span.start for span in spread([Span(n, n + 1) for n in range(count)])] == chosen


def test_roles_blind_labels_and_the_history(client, book, reader, annotator, curator):
    (ann,) = add_speakers(book, curator, "Ann Ax")
    public = Edit.objects.get()
    assign(book, [annotator], user=curator, is_blind=True)
    blind = label_speaker(book, book.turns.last().span, "Secret Sam", user=annotator)
    label_gender(ann, "other", user=annotator)
    cast, history = f"/books/{book.slug}/characters/", f"/books/{book.slug}/history/"

    def undo(edit, back=""):
        return client.post(f"{history}{edit.pk}/undo/", {"next": back})

    def entries(**query):
        return client.get(history, query).context["entries"]

    client.force_login(reader)
    for address, form in [
        (cast, {"author_gender": "male"}),
        (f"{cast}{ann.pk}/", {"change": "name", "value": "X"}),
        (f"{cast}change/", {"change": "type", "type": "LOC", "id": ann.pk}),
        (f"{history}{public.pk}/undo/", {}),
    ]:
        assert client.post(address, form).status_code == 403

    client.force_login(make_user("colleague", "add_label"))
    for address in (cast, f"{cast}{ann.pk}/", f"{cast}{blind.value_entity_id}/", history):
        text = client.get(address, {"saved": blind.edit_id}, follow=True).text
        assert "Secret Sam" not in text
        assert "blind: other" not in text
    assert [(entry.edit, entry.may_undo) for entry in entries()] == [(public, False)]
    assert (undo(public).status_code, undo(blind.edit).status_code) == (403, 404)

    client.force_login(annotator)
    assert all("Yours, blind: other" in client.get(at).text for at in (cast, f"{cast}{ann.pk}/"))
    assert [(e.is_blind, e.may_undo) for e in entries()] == [(True, True)] * 2 + [(False, False)]
    assert [entry.edit for entry in entries(person=annotator.pk, kind="speaker")] == [blind.edit]
    assert [entry.character for entry in entries(character=ann.pk)] == [ann, ann]
    assert f"?at={blind.start_char}" in client.get(history).text

    client.force_login(curator)
    assert undo(blind.edit, back="//elsewhere.invalid/").url.startswith(history)
    assert [entry.edit.undoes for entry in entries(kind="undo")] == [blind.edit]
    assert "Undone by curator" in client.get(history).text


def test_query_counts_do_not_grow_with_the_book(client, book, curator):
    ann, bea = add_speakers(book, curator, "Ann Ax", "Bea Bx")
    client.force_login(curator)
    addresses = [
        "characters/",
        f"characters/{ann.pk}/",
        f"characters/change/?change=merge&id={ann.pk}&id={bea.pk}",
        "history/",
    ]

    def count(address):
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/books/{book.slug}/{address}").status_code == 200
        return len(queries)

    before = list(map(count, addresses))
    with recording(book, curator, "Extras") as recorder:
        for number in range(60):
            recorder.on_cast(Label.Kind.GENDER, add_character(book, f"No {number}"), value="male")
    for turn in book.turns.all()[:52]:
        label_speaker(book, turn.span, ann if turn.position != 1 else bea, user=curator)
    assert list(map(count, addresses)) == before
    assert len(names_in(client.get(f"/books/{book.slug}/characters/?page=2"))) >= 12


def test_a_merge_and_its_undo_in_a_browser(page, live_server, client, analysed, annotator):
    text = "“Is the tide with us?” asked Mrs. Orrin.\n\n“For an hour,” said Mr. Pell.\n"
    book = analysed(text, title=f"Tide {HTML}")
    ann, zed = add_speakers(book, annotator, "Ann Ax", "Zed")
    rename(ann, HTML, user=annotator)
    label_gender(ann, "female", user=annotator)
    label_gender(zed, "male", user=annotator)
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    client.force_login(annotator)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])

    def shows_html_as_text(selector):
        expect(page.locator(selector)).to_contain_text(HTML, timeout=30_000)
        expect(page.locator("h2.display")).to_have_text(book.title)
        expect(page.locator("img[src=x]")).to_have_count(0)

    page.goto(f"{live_server.url}/books/{book.slug}/characters/")
    page.get_by_label(f"Select {HTML}").check()
    # The tick outlasts a search that hides its row.
    page.get_by_label("Name or alias").fill("zed")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**q=zed")
    page.get_by_label("Select Zed").check()
    shows_html_as_text("#selection output")
    page.get_by_role("button", name="Merge…").click()
    shows_html_as_text(".roster")
    expect(page.locator("#effects")).to_contain_text("genders clash")
    page.get_by_role("link", name="Keep this one").click()
    page.wait_for_url("**into=*")
    assert not book.entities.filter(merged_into__isnull=False).exists()
    page.get_by_role("button", name="Merge", exact=True).click()
    shows_html_as_text("#receipt")
    assert who(book, HTML) == who(book, "Zed") == zed
    expect(page.locator("#selection output")).to_contain_text("Tick several")

    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#receipt")).to_contain_text("Undid: Merged", timeout=30_000)
    page.get_by_role("link", name=HTML, exact=True).click()
    shows_html_as_text("h3.voice")
    page.get_by_role("link", name="Their history").click()
    shows_html_as_text(".edits s")
    assert who(book, HTML) == ann
    assert problems == []


def test_retyping_a_labelled_speaker_warns_first(client, book, annotator):
    label = label_speaker(book, book.turns.first().span, "Ann Ax", user=annotator)
    client.force_login(annotator)
    page = f"/books/{book.slug}/characters/{label.value_entity_id}/"
    preview = client.post(page, {"change": "type", "value": "GPE"}, follow=True)
    assert "gives 1 turn to these" in preview.text
    assert book.labels.count() == 1
