import pytest
from django.core.exceptions import PermissionDenied

from annotations.actions.team import add_comment, assign, close_assignment
from annotations.actions.undo import undo
from annotations.kinds.gender import label_gender
from annotations.kinds.speaker import label_speaker
from narrdb.tables.formats import JSONL
from narrdb.tables.registry import TABLES
from narrdb.tables.rows import select
from tests.books import make_user, rerun, who


def everything():
    selections = map(select, TABLES.values())
    return [list(JSONL.lines(one.types, one.stream())) for one in selections]


def test_blind_labels_change_nothing_until_the_assignment_is_closed(book, annotator, curator):
    turn, tom = book.turns.first(), who(book, "Tom")
    label_speaker(book, turn.span, tom, user=annotator)
    assignment = assign(rerun(book), [annotator], user=curator, is_blind=True)
    before = everything()
    undo(label_speaker(book, turn.span, "A Slip", user=annotator).edit, user=annotator)
    label_speaker(book, turn.span, "The Secret", user=annotator)
    label_gender(tom, "other", user=annotator)
    add_comment(book, turn.span, "Surely the secret.", user=annotator)
    assert everything() == before

    other = make_user("other", "add_label")
    for rows, public, all_of_them in [
        (book.labels, 1, 4),
        (book.edits, 1, 5),
        (book.comments, 0, 1),
    ]:
        counts = [rows.visible_to(user).count() for user in (other, annotator, curator)]
        assert counts == [public, all_of_them, all_of_them]

    with pytest.raises(PermissionDenied):
        close_assignment(assignment, user=annotator)
    close_assignment(assignment, user=curator)
    assert (book.turns.first().speaker.name, who(book, "Tom").gender) == ("The Secret", "other")
    assert book.status == "queued"
    assert book.labels.visible_to(other).count() == 4


def test_a_label_outside_the_assigned_chapter_is_public(book, annotator, curator):
    assign(book, [annotator], user=curator, first=book.sections.last(), is_blind=True)
    for turn in (book.turns.first(), book.turns.last()):
        label_speaker(book, turn.span, "One", user=annotator)
    assert [book.turns.first().source, book.turns.last().source] == ["annotator", "model"]
