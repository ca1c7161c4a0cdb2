import pytest

from annotations.models import Character, Label


def form_of(row):
    return f"/admin/annotations/{row._meta.model_name}/{row.pk}/change/"


@pytest.fixture
def quotation(book):
    return book.quotations.filter(turn__speaker__isnull=False).first()


def test_changing_a_speaker_writes_a_label_and_leaves_the_prediction(client, annotator, quotation):
    turn = quotation.turn
    prediction = turn.model_speaker
    other = Character.objects.filter(book=quotation.book).exclude(pk=prediction.pk).first()
    client.force_login(annotator)

    assert client.post(form_of(quotation), {"speaker": other.pk}).status_code == 302

    turn.refresh_from_db()
    assert (turn.speaker_id, turn.source, turn.model_speaker) == (other.pk, "annotator", prediction)
    assert Label.objects.get().user == annotator


def test_saving_unchanged_confirms(client, curator, quotation):
    speaker = Character.objects.get(pk=quotation.turn.speaker_id)
    client.force_login(curator)
    assert f'value="{speaker.pk}" selected' in client.get(form_of(quotation)).text

    client.post(form_of(quotation), {"speaker": speaker.pk})
    client.post(form_of(speaker), {"gender": speaker.gender})

    assert set(Label.objects.values_list("kind", "value")) == {
        ("speaker", speaker.name),
        ("gender", speaker.gender),
    }


def test_a_new_name_wins_over_the_list_and_stays_text(client, annotator, quotation):
    client.force_login(annotator)
    answer = {"speaker": quotation.turn.speaker_id, "new_name": "<i>Ada</i>", "is_new": "on"}

    listing = client.post(form_of(quotation), answer, follow=True).text

    assert Label.objects.get().value_entity.name == "<i>Ada</i>"
    assert "&lt;i&gt;Ada" in listing
    assert "<i>Ada" not in listing + client.get(form_of(quotation)).text


def test_bad_answers_are_explained(client, annotator, quotation, add_text):
    stranger = Character.objects.create(book=add_text("Rain fell.", title="Other"), name="Zed")
    for name in ("Ann Ray", "Eve Ray"):
        Character.objects.create(book=quotation.book, name=name, aliases=["Ray"])
    client.force_login(annotator)

    for answer, cause in [
        ({}, "Choose a character or type a name"),
        ({"speaker": stranger.pk}, "is not in this book"),
        ({"new_name": "ray"}, "could be Ann Ray or Eve Ray"),
        ({"new_name": "ray", "is_new": "on"}, "could be Ann Ray or Eve Ray"),
        ({"new_name": "Ann Rya"}, "Did you mean Ann Ray"),
    ]:
        assert cause in client.post(form_of(quotation), answer).text
    assert not Label.objects.exists()


def test_changing_a_gender_leaves_the_prediction(client, annotator, book):
    character = Character.objects.filter(book=book).first()
    prediction = character.model_gender
    client.force_login(annotator)

    client.post(form_of(character), {"gender": "other"})

    character.refresh_from_db()
    assert (character.gender, character.gender_source) == ("other", "annotator")
    assert character.model_gender == prediction


def test_a_reader_sees_the_forms_but_cannot_label(client, reader, quotation):
    speaker = Character.objects.get(pk=quotation.turn.speaker_id)
    client.force_login(reader)

    assert "<mark>" in client.get(form_of(quotation)).text
    assert client.get(form_of(speaker)).status_code == 200
    assert client.post(form_of(quotation), {"new_name": "Ada"}).status_code == 403
    assert client.post(form_of(speaker), {"gender": "other"}).status_code == 403
    assert not Label.objects.exists()
