from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied

from analysis.errors import UserError
from analysis.spans import Span
from annotations.actions import cast, spans
from annotations.actions.recording import AlreadySavedError
from annotations.actions.speakers import label_speaker, label_speakers
from annotations.actions.undo import undo
from annotations.models import Answer
from narrdb.tables.catalogue import TABLES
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
    "gender": lambda b, user: cast.label_gender(who(b, "Tom"), "female", user=user),
    "author": lambda b, user: cast.label_author_gender(b, "other", user=user),
    "rename": lambda b, user: cast.rename(who(b, "Tom"), "Thomas", user=user),
    "merge": lambda b, user: cast.merge(who(b, "Tom"), who(b, "Captain Rudge"), user=user),
    "split": lambda b, user: cast.split_off(who(b, "Clara"), "Dr. Voss", user=user),
    "alias": lambda b, user: cast.give_alias(who(b, "Tom"), "the stranger", user=user),
    "narrator": lambda b, user: cast.set_narrator(b, who(b, "Tom"), user=user),
    "place": lambda b, user: cast.label_type(who(b, "Tom"), "GPE", user=user),
    "nobody": lambda b, user: cast.label_type(who(b, "Tom"), "NONE", user=user),
    "add": lambda b, user: spans.add_quotation(b, at(b, "Flags hung"), user=user),
    "move": lambda b, user: spans.move_quotation(b, at(b, "crumbs"), at(b, "crumbs"), user=user),
    "remove": lambda b, user: spans.remove_quotation(b, at(b, "little burnt"), user=user),
    "new turn": lambda b, user: spans.split_turn(b, at(b, "kindness to let"), user=user),
    "mention": lambda b, user: spans.label_mention(b, at(b, "London"), kind="ORG", user=user),
}


def test_every_change_shows_at_once_outlasts_a_rerun_and_can_be_undone(book, annotator):
    before = state()
    for name, change in CHANGES.items():
        change(book, annotator)
        assert state() != before, name
        rerun(book)
        assert state() != before, name
        labels = book.labels.count()
        undo(book.edits.first(), user=annotator)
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
    spans.split_turn(book, at(book, "kindness to let"), user=annotator)
    label_speaker(book, at(book, "kindness to let"), "Two", user=annotator)
    rerun(book)
    halves = (turn_saying(book, words) for words in ("little burnt", "kindness to let"))
    assert [turn.speaker.name for turn in halves] == ["One", "Two"]


def test_a_boundary_moves_back_though_the_speaker_was_labelled_since(book, annotator):
    whole = turn_saying(book, "crumbs").span
    moved = spans.move_quotation(book, whole, at(book, "crumbs"), user=annotator)
    label_speaker(book, at(book, "crumbs"), "One", user=annotator)
    undo(moved.edit, user=annotator)
    turn = turn_saying(book, "crumbs")
    assert (turn.span, turn.speaker.name) == (whole, "One")
