"""How much of each assignment each person has labelled."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from analysis.document.spans import Span, overlapping
from annotations.labelling.speakers import by_turn
from annotations.models import Assignment, Label, Turn


@dataclass(frozen=True)
class Progress:
    assignment: Assignment
    turns: int
    # None for somebody whose labels are hidden from the viewer.
    done: dict[User, int | None]


def progress(assignments: QuerySet[Assignment], viewer: User) -> list[Progress]:
    """In the order given, in as many queries for many books as for one."""
    listed = list(assignments.select_related("book").prefetch_related("annotators"))
    books = {assignment.book_id for assignment in listed}
    spans, labels = defaultdict(list), defaultdict(list)
    turns = Turn.objects.filter(book__in=books).values_list("book", "start_char", "end_char")
    for book, start, end in turns:
        spans[book].append(Span(start, end))
    standing = Label.objects.visible_to(viewer).standing().filter(kind=Label.Kind.SPEAKER)
    for label in standing.filter(book__in=books).only("book", "user", "stretches"):
        labels[label.book_id].append(label)
    labelled = {book: _by_person(labels[book], spans[book]) for book in books}
    return [_of(one, spans[one.book_id], labelled[one.book_id], viewer) for one in listed]


def _by_person(labels: list[Label], spans: list[Span]) -> dict[int, set[int]]:
    """The indices of the turns that each has labelled."""
    labelled = defaultdict(set)
    for index, votes in by_turn(labels, spans).items():
        for vote in votes:
            labelled[vote.user_id].add(index)
    return labelled


def _of(
    assignment: Assignment, spans: list[Span], labelled: dict[int, set[int]], viewer: User
) -> Progress:
    turns = set(overlapping(spans, assignment.span))
    sees_all = not assignment.hides or viewer.has_perm("annotations.curate")
    done = {
        one: len(turns & labelled[one.pk]) if sees_all or one == viewer else None
        for one in sorted(assignment.annotators.all(), key=str)
    }
    return Progress(assignment, len(turns), done)
