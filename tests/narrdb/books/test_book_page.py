import altair as alt
import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse

from annotations.actions.team import assign
from annotations.kinds.speaker import label_speaker
from annotations.models import Book, Character, Label
from narrdb.pipeline.runner import bring_up_to_date
from narrdb.quotations.pages import PAGE
from tests.books import who

MARKUP = "<img src=x>"


def speaker_address(turn):
    return f"/books/{turn.book.slug}/dialogue/{turn.pk}/speaker/"


def gender_address(character):
    return f"/books/{character.book.slug}/cast/{character.pk}/gender/"


def test_a_reader_sees_everything_but_cannot_change_it(client, reader, book):
    character = Character.objects.filter(book=book).first()
    client.force_login(reader)

    shown = client.get(f"/books/{book.slug}/").text

    assert shown.count("data-chart=") == 7
    assert character.name in shown
    assert "? Guess" in shown
    assert "editable" not in shown
    assert client.post(speaker_address(book.turns.first()), {"new_name": "A"}).status_code == 403
    assert client.post(gender_address(character), {"gender": "male"}).status_code == 403
    assert client.post(f"/books/{book.slug}/retry/").status_code == 403
    assert not Label.objects.exists()


def test_an_arc_is_valid_vega_lite_of_the_stored_curve(admin_client, book):
    arc = book.arcs.first()
    chart = admin_client.get(f"/books/{book.slug}/arcs/{arc.axis.name}.json").json()

    alt.LayerChart.from_dict(chart, validate=True)
    (points,) = (rows for rows in chart["datasets"].values() if len(rows) > 1)
    assert [point["score"] for point in points] == arc.curve
    assert (points[0]["time"], points[-1]["time"]) == (0, 1)
    assert points[-1]["chapter"] == book.sections.last().title
    assert [{"pole": f"↑ {arc.axis.positive_label}"}] in chart["datasets"].values()


def test_the_pages_of_dialogue_hold_each_turn_once(admin_client, book):
    def turns(query):
        lines = admin_client.get(f"/books/{book.slug}/dialogue/?{query}").context["dialogue"]
        return [line.turn for line in lines["lines"]]

    everyone = list(book.turns.all())
    assert len(everyone) > PAGE
    pages = [turns(f"skip={skip}") for skip in range(0, len(everyone), PAGE)]
    assert [turn for page in pages for turn in page] == everyone
    assert turns(f"at={everyone[7].start_char}")[0] == everyone[7]
    assert turns("skip=-1") == turns("at=junk") == pages[0]
    assert turns("skip=99999")[-1] == everyone[-1]


def test_a_speaker_is_corrected_in_place(client, annotator, book):
    turn = book.turns.first()
    client.force_login(annotator)

    assert "Choose a character or type" in client.post(speaker_address(turn)).text
    response = client.post(speaker_address(turn), {"new_name": "Ada", "add": "Ada"})

    assert ">Ada<" in response.text
    assert "Confirmed · annotator" in response.text
    assert response["HX-Trigger"] == "labelled"
    assert Label.objects.get().span == turn.span


def test_a_gender_is_corrected_in_place(client, curator, book):
    character = Character.objects.filter(book=book).first()
    client.force_login(curator)

    assert client.post(gender_address(character), {"gender": "owl"}).status_code == 400
    shown = client.post(gender_address(character), {"gender": "other"}).text

    assert ">Other<" in shown
    assert "Confirmed · curator" in shown
    assert Label.objects.get().entity_id == character.pk


def test_a_tie_is_shown_as_disputed(admin_client, annotator, django_user_model, book):
    second = django_user_model.objects.create_user("second")
    second.groups.set(annotator.groups.all())
    second.user_permissions.set(annotator.user_permissions.all())
    for user, name in [(annotator, "Ada"), (second, "Eve")]:
        label_speaker(book, book.turns.first().span, name, user=user)
    assert admin_client.get(f"/books/{book.slug}/").text.count("≠ Disputed") == 1


def test_titles_and_names_stay_text(admin_client, curator, book):
    turn = book.turns.first()
    label_speaker(book, turn.span, MARKUP, user=curator)
    Book.objects.update(title=MARKUP, author=MARKUP, warnings=[MARKUP])
    book.sections.update(title=MARKUP)
    book.runs.update(error=MARKUP, provenance={MARKUP: MARKUP})

    for address in [
        "/",
        "/search/?q=rain",
        f"/books/{book.slug}/",
        speaker_address(turn),
        f"/admin/annotations/book/{book.pk}/change/",
        f"/admin/annotations/book/{book.pk}/delete/",
        f"/admin/annotations/stagerun/{book.runs.first().pk}/change/",
        "/admin/annotations/label/",
        "/admin/annotations/character/",
    ]:
        shown = admin_client.get(address).text
        assert "&lt;img src=x&gt;" in shown, address
        assert MARKUP not in shown, address


def test_a_book_without_dialogue_before_and_after_analysis(admin_client, add_text):
    book = add_text("It rained all day, and the river rose.", title="Rain")
    assert "Not analysed yet" in admin_client.get(f"/books/{book.slug}/").text

    bring_up_to_date(book.pk)

    assert "No dialogue was found" in admin_client.get(f"/books/{book.slug}/").text
    assert admin_client.get(f"/books/{book.slug}/arcs/gender.json").status_code == 200


def test_a_failure_is_shown_and_retried(admin_client, book):
    Book.objects.update(status="failed")
    book.runs.filter(pk=book.runs.last().pk).update(status="failed", error="The disk is full.")
    shown = admin_client.get(f"/books/{book.slug}/").text
    assert "The disk is full." in shown
    assert ">Retry<" in shown

    admin_client.post(f"/books/{book.slug}/retry/")

    assert not book.runs.filter(status="failed").exists()


@pytest.mark.parametrize(("missed", "event"), [(0, None), (1, "analysed")])
def test_polling_announces_only_new_results(admin_client, book, missed, event):
    seen = {"results": sum(run.results for run in book.runs.all()) - missed, "status": "ready"}
    assert admin_client.get(f"/books/{book.slug}/stages/", seen).get("HX-Trigger") == event


def test_its_author_sees_a_blind_label_and_the_admin_logs_none(client, book, annotator, curator):
    turn, tom = book.turns.first(), who(book, "Tom")
    assign(book, [annotator], user=curator, is_blind=True)
    client.force_login(annotator)
    speaker = reverse("pages:speaker", args=[book.slug, turn.pk])
    gender = reverse("pages:gender", args=[book.slug, tom.pk])
    newcomer = {"new_name": "Secret Sam", "is_new": "on"}
    assert "Your blind label" in client.post(speaker, newcomer).text
    assert "Yours, blind: other" in client.post(gender, {"gender": "other"}).text
    assert "selected>Secret Sam" in client.get(speaker).text
    marks, page = ("Secret Sam", "Your blind label", "Yours, blind"), f"/books/{book.slug}/"
    assert all(mark in client.get(page).text for mark in marks)

    for model, row, sent, shown in [
        ("quotation", turn.quotations.first(), {"speaker": tom.pk}, "Secret Sam"),
        ("character", tom, {"gender": "female"}, "other"),
    ]:
        form = reverse(f"admin:annotations_{model}_change", args=[row.pk])
        assert f"Your blind label: {shown}." in client.get(form).text
        assert client.post(form, sent).status_code == 302
    assert (book.labels.count(), LogEntry.objects.count()) == (4, 0)
    client.force_login(curator)
    assert not any(mark in client.get(page).text for mark in marks)
