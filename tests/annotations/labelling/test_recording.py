import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.exchange.cast import import_cast
from annotations.kinds.gender import label_gender, label_genders
from annotations.kinds.name import rename
from annotations.kinds.speaker import label_speaker
from annotations.models import Label
from tests.books import make_user, who


def interrupted_turn(book):
    return next(turn for turn in book.turns.all() if turn.quotations.count() > 1)


def test_a_label_covers_its_whole_turn_and_shows_at_once(book, annotator):
    turn = interrupted_turn(book)
    label = label_speaker(book, turn.quotations.last().span, "The Tide", user=annotator)
    turn.refresh_from_db()
    assert label.span == turn.span
    assert (turn.speaker.name, turn.source, turn.is_labelled) == ("The Tide", "annotator", True)
    assert turn.model_speaker != turn.speaker


def test_a_tie_keeps_the_models_speaker_until_a_curator_decides(book, annotator, curator):
    turn = book.turns.first()
    label_speaker(book, turn.span, "One", user=annotator)
    label_speaker(book, turn.span, "Two", user=make_user("second", "add_label"))
    turn.refresh_from_db()
    assert (turn.speaker, turn.source, turn.disputed) == (turn.model_speaker, "model", True)
    label_speaker(book, turn.span, "Two", user=curator)
    turn.refresh_from_db()
    assert (turn.speaker.name, turn.source, turn.disputed) == ("Two", "curator", False)


def test_a_change_of_mind_supersedes_and_keeps_the_first_label(book, annotator):
    span = book.turns.first().span
    first = label_speaker(book, span, "One", user=annotator)
    second = label_speaker(book, span, "Two", user=annotator)
    assert second.supersedes == first
    assert list(Label.objects.standing()) == [second]
    assert Label.objects.count() == 2


def test_names_then_unambiguous_aliases(book, annotator):
    import_cast(book, b"name,aliases,gender\nMr. Vane,Vane|Ned,\nMrs. Vane,Vane,", user=annotator)
    span = book.turns.first().span
    assert label_speaker(book, span, " mrs  vane", user=annotator).value == "Mrs. Vane"
    assert label_speaker(book, span, "NED", user=annotator).value == "Mr. Vane"
    with pytest.raises(UserError, match=r"Mr\. Vane or Mrs\. Vane"):
        label_speaker(book, span, "Vane", user=annotator)


def test_a_labelled_span_of_narration_becomes_a_quotation(book, annotator):
    start = book.text.index("Flags hung")
    count = book.turns.count()
    label_speaker(book, Span(start - 1, start + 11), "The Town", user=annotator)
    assert list(book.turns.values_list("position", flat=True)) == list(range(count + 1))
    first = book.quotations.first()
    assert (first.text, first.turn.position, first.turn.speaker.name) == (
        "Flags hung",
        0,
        "The Town",
    )


@pytest.mark.parametrize(
    ("span", "name"),
    [((5, 5), "A"), ((-1, 5), "A"), ((0, 10**9), "A"), ((0, 5), " "), ((0, 5), "a" * 201)],
)
def test_a_bad_label_stores_nothing(book, annotator, span, name):
    cast = book.entities.count()
    with pytest.raises(UserError):
        label_speaker(book, Span(*span), name, user=annotator)
    assert (Label.objects.count(), book.entities.count()) == (0, cast)


def test_gender(book, annotator):
    character = book.turns.first().speaker
    label_gender(character, "other", user=annotator)
    character.refresh_from_db()
    assert (character.gender, character.gender_source) == ("other", "annotator")
    with pytest.raises(UserError, match="female, male"):
        label_gender(character, "x", user=annotator)


def test_readers_cannot_label(book, reader):
    turn = book.turns.first()
    with pytest.raises(PermissionDenied):
        label_speaker(book, turn.span, "One", user=reader)
    with pytest.raises(PermissionDenied):
        label_gender(turn.speaker, "male", user=reader)


@pytest.mark.parametrize(
    "change", [lambda rows: rows.update(value="x"), lambda rows: rows.delete()]
)
def test_the_database_refuses_to_change_or_lose_a_label(book, annotator, change):
    label_speaker(book, book.turns.first().span, "One", user=annotator)
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        change(Label.objects.all())


def test_saying_the_same_again_adds_no_edit(book, curator):
    mrs, mr, turn = who(book, "Mrs. Penhallow"), who(book, "Mr. Penhallow"), book.turns.first()
    for say in (
        lambda: rename(mrs, "Martha", user=curator).edit,
        lambda: label_gender(mrs, "male", user=curator).edit,
        lambda: label_genders(book, [mrs, mr], "unknown", user=curator),
        lambda: label_speaker(book, turn.span, mrs, user=curator).edit,
    ):
        first, again = say(), say()
        assert (again.pk, again.summary) == (first.pk, first.summary)
    assert (book.edits.count(), book.labels.count()) == (4, 5)


def test_the_same_again_is_stored_where_it_matters(book, curator):
    mrs, mr = who(book, "Mrs. Penhallow"), who(book, "Mr. Penhallow")
    both = label_genders(book, [mrs, mr], "male", user=curator)
    # Undoing the earlier edit would take back another character's gender too.
    assert label_gender(mrs, "male", user=curator).edit != both

    label_gender(mrs, "female", user=make_user("other", "add_label", "curate"))
    label_gender(mrs, "male", user=curator)

    assert who(book, "Mrs. Penhallow").gender == "male"
