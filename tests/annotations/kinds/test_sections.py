"""People start, join and rename sections and works."""

from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.files import read_book
from annotations.actions.books import add_book, move_body, store_structure
from annotations.actions.undo import undo
from annotations.kinds.section import join_section, rename_section, start_section
from annotations.kinds.work import join_work, start_work
from annotations.teamwork.disputes import ties
from tests.books import make_user
from tests.forms import fields_of

TEXT = "".join(
    f"CHAPTER {number}\n\nIt rained on {day}, and all stayed in.\n\nAt night on {day} it froze.\n\n"
    for number, day in enumerate(("Monday", "Tuesday", "Friday"), 1)
)
SECOND, THIRD, NIGHT = map(TEXT.index, ("CHAPTER 2", "CHAPTER 3", "At night on Tuesday"))


@pytest.fixture
def novel(db):
    return add_book(read_book("weather.txt", TEXT.encode())).book


def outline(book):
    sections = list(book.sections.all())
    assert [one.position for one in sections] == list(range(len(sections)))
    assert [one.end_char for one in sections] == [*(s.start_char for s in sections[1:]), len(TEXT)]
    return [(one.start_char, one.title, one.work) for one in sections]


def test_starting_joining_renaming_and_undoing(novel, annotator):
    before, last_id = outline(novel), novel.sections.last().pk
    labels = [
        start_section(novel, NIGHT + 1, " The\nFrost ", user=annotator),
        join_section(novel, SECOND, user=annotator),
        rename_section(novel, THIRD, "The End", user=annotator),
    ]
    assert outline(novel) == [
        (0, "CHAPTER 1", ""),
        (NIGHT, "The Frost", ""),
        (THIRD, "The End", ""),
    ]
    assert novel.sections.last().pk == last_id
    for label in labels:
        undo(label.edit, user=annotator)
    assert outline(novel) == before


def test_a_work_runs_to_the_next_and_what_comes_before_is_one_too(novel, annotator):
    start_work(novel, SECOND, "Ice", user=annotator)
    assert [work for _, _, work in outline(novel)] == ["Weather", "Ice", "Ice"]
    join_section(novel, SECOND, user=annotator)
    assert outline(novel) == [(0, "CHAPTER 1", "Weather"), (THIRD, "CHAPTER 3", "Ice")]
    join_work(novel, THIRD, user=annotator)
    join_work(novel, SECOND, user=annotator)
    assert [work for _, _, work in outline(novel)] == ["", ""]


def test_labels_outlast_another_reading_and_another_body(novel, curator):
    rename_section(novel, SECOND, "Two", user=curator)
    start_work(novel, THIRD, "Ice", user=curator)
    document = read_book("weather.txt", TEXT.encode())
    store_structure(novel, replace(document, sections=()))
    move_body(novel, Span(NIGHT, len(TEXT)), user=curator)
    assert outline(novel) == [(SECOND, "Two", "Weather"), (THIRD, "Ice", "Ice")]


def test_a_tie_leaves_what_was_detected(novel, annotator):
    rename_section(novel, SECOND, "Two", user=annotator)
    join_section(novel, SECOND, user=make_user("other", "add_label"))
    assert outline(novel)[1] == (SECOND, "CHAPTER 2", "")
    assert [tie.answers for tie in ties(novel)] == [[("annotator", "Two"), ("other", "none")]]


def test_refusals_store_nothing(novel, annotator, reader):
    start_work(novel, SECOND, "Ice", user=annotator)
    for action, arguments, reason in [
        (start_section, (len(TEXT), "Late"), "No text starts"),
        (start_section, (NIGHT, " "), "A title has"),
        (rename_section, (NIGHT, "Night"), "No section starts"),
        (join_section, (NIGHT,), "No section starts"),
        (join_section, (0,), "Nothing comes before"),
        (join_work, (NIGHT,), "No section starts"),
        (start_work, (THIRD, "Weather"), "Another work"),
    ]:
        with pytest.raises(UserError, match=reason):
            action(novel, *arguments, user=annotator)
    with pytest.raises(PermissionDenied):
        start_section(novel, NIGHT, "Night", user=reader)
    assert novel.labels.count() == 1


def test_the_admin_adds_labels(novel, annotator, client):
    client.force_login(annotator)
    address = f"/admin/annotations/section/{novel.sections.get(position=1).pk}/change/"
    changes = {"title": "Two", "starts_work": "Ice", "divide_at": NIGHT, "new_title": "Night"}
    client.post(address, fields_of(client.get(address), "title") | changes)
    assert outline(novel)[1:3] == [(SECOND, "Two", "Ice"), (NIGHT, "Night", "Ice")]
    assert novel.labels.count() == 3
