"""How much of each assignment each person has labelled."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from analysis.spans import Span, overlapping
from annotations.labelling.speakers import by_turn
from annotations.models import Assignment, Book, Label


@dataclass(frozen=True)
class Progress:
    assignment: Assignment
    turns: int
    # None for somebody whose labels are hidden from the viewer.
    done: dict[User, int | None]


def progress(assignments: QuerySet[Assignment], viewer: User) -> list[Progress]:
    by_book = defaultdict(list)
    for assignment in assignments.select_related("book").prefetch_related("annotators"):
        by_book[assignment.book].append(assignment)
    return [row for book, theirs in by_book.items() for row in _in_book(book, theirs, viewer)]


def _in_book(book: Book, assignments: list[Assignment], viewer: User) -> list[Progress]:
    spans = [Span(*row) for row in book.turns.values_list("start_char", "end_char")]
    labels = Label.objects.visible_to(viewer).standing().filter(book=book, kind=Label.Kind.SPEAKER)
    labelled = defaultdict(set)
    for index, votes in by_turn(labels.only("user", "stretches"), spans).items():
        for vote in votes:
            labelled[vote.user_id].add(index)

    rows = []
    for assignment in assignments:
        turns = set(overlapping(spans, assignment.span))
        sees_all = not assignment.hides or viewer.has_perm("annotations.curate")
        done = {
            one: len(turns & labelled[one.pk]) if sees_all or one == viewer else None
            for one in sorted(assignment.annotators.all(), key=str)
        }
        rows.append(Progress(assignment, len(turns), done))
    return rows
