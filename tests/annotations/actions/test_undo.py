from fnmatch import fnmatch
from functools import partial
from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.team import assign
from annotations.actions.undo import undo, undo_outcome
from annotations.exchange.cast import import_cast
from annotations.kinds import alias, quotation
from annotations.kinds.author_gender import label_author_gender
from annotations.kinds.concept import label_concept
from annotations.kinds.gender import label_gender
from annotations.kinds.mention import label_mention
from annotations.kinds.merge import merge
from annotations.kinds.name import rename
from annotations.kinds.narrator import set_narrator
from annotations.kinds.speaker import label_speaker, label_speakers
from annotations.kinds.structure import categories, label_structure
from annotations.kinds.type import label_type
from annotations.labelling.recording import AlreadySavedError
from annotations.models import Answer
from narrdb.tables.registry import TABLES
from narrdb.tables.rows import select
from tests.books import make_user, rerun, turn_saying, who

IN_FORCE = {
    "books": ("author_gender",),
    "quotations": ("start_char", "end_char", "turn", "speaker", "source", "answer"),
    "characters": ("id", "name", "aliases", "gender", "gender_source", "is_narrator"),
    "mentions": ("start_char", "end_char", "type", "entity", "source"),
}


def state():
    return {
        name: [[row[column] for column in columns] for row in select(TABLES[name]).stream()]
        for name, columns in IN_FORCE.items()
    }


def at(book, words):
    return Span(start := book.text.index(words), start + len(words))


CHANGES = {
    "speaker": lambda b, user: label_speaker(b, at(b, "crumbs"), "The Tide", user=user),
    "no speech": lambda b, user: label_speaker(b, at(b, "crumbs"), "_not_speech", user=user),
    "exchange": lambda b, user: label_speakers(
        b, [(at(b, "crumbs"), Answer.GROUP), (at(b, "little burnt"), "Tom")], user=user
    ),
    "gender": lambda b, user: label_gender(who(b, "Tom"), "female", user=user),
    "author": lambda b, user: label_author_gender(b, "other", user=user),
    "rename": lambda b, user: rename(who(b, "Tom"), "Thomas", user=user),
    "merge": lambda b, user: merge(who(b, "Tom"), who(b, "Captain Rudge"), user=user),
    "split": lambda b, user: alias.split_off(who(b, "Clara"), "Dr. Voss", user=user),
    "alias": lambda b, user: alias.give_alias(who(b, "Tom"), "the stranger", user=user),
    "narrator": lambda b, user: set_narrator(b, who(b, "Tom"), user=user),
    "place": lambda b, user: label_type(who(b, "Tom"), "GPE", user=user),
    "nobody": lambda b, user: label_type(who(b, "Tom"), "NONE", user=user),
    "add": lambda b, user: quotation.add_quotation(b, at(b, "Flags hung"), user=user),
    "move": lambda b, user: quotation.move_quotation(
        b, at(b, "crumbs"), at(b, "crumbs"), user=user
    ),
    "remove": lambda b, user: quotation.remove_quotation(b, at(b, "little burnt"), user=user),
    "new turn": lambda b, user: quotation.split_turn(b, at(b, "kindness to let"), user=user),
    "mention": lambda b, user: label_mention(b, at(b, "London"), kind="ORG", user=user),
}
AFTER_UNDO = {
    "speaker": "The speaker of “*” is: * (a prediction*).",
    "no speech": "The speaker of “*” is: * (a prediction*).",
    "exchange": "The speaker of “*). The speaker of “*).",
    "gender": "The gender of Tom* is male (a prediction*).",
    "author": "The author's gender is *.",
    "rename": "The name is Tom*.",
    "merge": "Tom* is separate again.",
    "split": "The model decides whom “Dr. Voss” means.",
    "alias": "The model decides whom “the stranger” means.",
    "narrator": "The narrator is * (a prediction, which the rerun may change).",
    "place": "Tom* is marked as: person.",
    "nobody": "Tom* is marked as: person.",
    "add": "“Flags hung” is not marked as speech.",
    "move": "The speech there is “*”, in 1 turn.",
    "remove": "The speech there is “*” and “*”, in 1 turn.",
    "new turn": "The speech there is “*”, in 1 turn.",
    "mention": "“London” means * (a prediction*).",
}


def test_every_change_shows_at_once_outlasts_a_rerun_and_can_be_undone(book, annotator):
    before = state()
    for name, change in CHANGES.items():
        change(book, annotator)
        assert state() != before, name
        rerun(book)
        assert state() != before, name
        labels = book.labels.count()
        outcome = undo_outcome(undo(book.edits.first(), user=annotator), annotator)
        assert outcome.is_restored, name
        assert fnmatch(" ".join(outcome.sentences), AFTER_UNDO[name]), outcome
        rerun(book)
        assert state() == before, name
        assert book.labels.count() == labels


def test_undoing_a_change_of_mind_brings_back_the_first_answer(book, annotator):
    span = book.turns.first().span
    label_speaker(book, span, "One", user=annotator)
    second = label_speaker(book, span, "Two", user=annotator)
    assert undo(second.edit, user=annotator) == undo(second.edit, user=annotator)
    assert book.turns.first().speaker.name == "One"
    assert not book.entities.get(name="Two").is_listed
    with pytest.raises(UserError, match="cannot be undone"):
        undo(book.edits.first(), user=annotator)


def test_only_a_curator_undoes_somebody_elses(book, annotator, curator):
    edit = label_speaker(book, book.turns.first().span, "One", user=annotator).edit
    with pytest.raises(PermissionDenied):
        undo(edit, user=make_user("second", "add_label"))
    undo(edit, user=curator)
    assert book.turns.first().source == "model"


def test_a_retried_save_is_stored_once(book, annotator):
    span, token = book.turns.first().span, uuid4()
    label = label_speaker(book, span, "One", user=annotator, token=token)
    with pytest.raises(AlreadySavedError) as caught:
        label_speaker(book, span, "One", user=annotator, token=token)
    assert (caught.value.edit, book.labels.count()) == (label.edit, 1)


def test_both_halves_of_a_split_turn_keep_their_speakers(book, annotator):
    label_speaker(book, at(book, "little burnt"), "One", user=annotator)
    quotation.split_turn(book, at(book, "kindness to let"), user=annotator)
    label_speaker(book, at(book, "kindness to let"), "Two", user=annotator)
    rerun(book)
    halves = (turn_saying(book, words) for words in ("little burnt", "kindness to let"))
    assert [turn.speaker.name for turn in halves] == ["One", "Two"]


def test_a_boundary_moves_back_though_the_speaker_was_labelled_since(book, annotator):
    whole = turn_saying(book, "crumbs").span
    moved = quotation.move_quotation(book, whole, at(book, "crumbs"), user=annotator)
    label_speaker(book, at(book, "crumbs"), "One", user=annotator)
    undo(moved.edit, user=annotator)
    turn = turn_saying(book, "crumbs")
    assert (turn.span, turn.speaker.name) == (whole, "One")


def after_undo(edit, user):
    return undo_outcome(undo(edit, user=user), user).sentences


def test_an_undo_says_when_a_later_change_stands(book, curator):
    tom, crumbs, london = who(book, "Tom"), at(book, "crumbs"), at(book, "London")
    for change, first, second, ending in [
        (partial(rename, tom), "Thomas", "Tommy", "The name is Tommy."),
        (partial(label_gender, tom), "female", "other", "The gender of Tommy is other."),
        (partial(label_author_gender, book), "male", "other", "author's gender is other."),
        (partial(set_narrator, book), None, tom, "The narrator is Tommy."),
        (partial(label_speaker, book, crumbs), "One", "Two", "” is: Two."),
        (partial(label_concept, book), "low", "high", "The story's concept is high."),
        (partial(label_structure, book, crumbs), *list(categories("en"))[:2], ""),
        (
            lambda kind, user: label_mention(book, london, kind=kind, user=user),
            "ORG",
            "VEH",
            "“London” means a vehicle.",
        ),
        (partial(label_type, tom), "GPE", "VEH", "Tommy is marked as: vehicle."),
    ]:
        edit = change(first, user=curator).edit
        change(second, user=curator)
        warning, value = after_undo(edit, curator)
        assert warning == "A later change by curator still stands."
        assert value.endswith(ending or f"is marked as: {second}.")


def test_an_undo_says_when_a_name_comes_back_numbered(book, annotator, client):
    import_cast(book, b"name\nMiss Featherstone\nMary\nRosamond\nFred", user=annotator)
    imported, mary = book.edits.first(), who(book, "Mary")
    merged = merge(who(book, "Miss Featherstone"), mary, user=annotator).edit
    rename(who(book, "Tom"), "Miss Featherstone", user=annotator)
    said = "so one is now called Miss Featherstone (2)."
    client.force_login(annotator)
    answer = client.post(f"/api/v1/edits/{merged.pk}/undo/").json()
    assert answer["in_force"][0] == f"Two characters have the name Miss Featherstone, {said}"
    shown = client.post(f"/books/{book.slug}/history/{merged.pk}/undo/", follow=True).text
    assert said in shown
    assert "receipt-overruled" in shown
    assert after_undo(imported, annotator)[1:] == [
        "Mary is no longer in the cast.",
        "Rosamond is no longer in the cast.",
        "Other labels taken back: 1.",
    ]


def test_an_undo_in_a_blind_assignment_gives_no_other_answer_away(book, annotator, curator):
    assign(book, [annotator], user=curator, is_blind=True)
    span = book.turns.first().span
    first, second = (label_speaker(book, span, name, user=annotator).edit for name in ("A", "B"))
    label_speaker(book, span, "Secret", user=curator)
    assert after_undo(second, annotator) == ["The label of annotator there is: A."]
    assert after_undo(first, annotator) == ["No label of annotator stands there."]
