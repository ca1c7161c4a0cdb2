"""Hand out work, close it, and discuss it."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils import timezone

from analysis.errors import UserError
from analysis.spans import Span
from annotations.actions.changing import changing, locked, require
from annotations.actions.recording import covering, open_assignments
from annotations.actions.spans import check_span
from annotations.labelling.in_force import put_in_force
from annotations.models import Assignment, Book, Comment, Section

LONGEST_COMMENT = 5000  # characters: two printed pages


def assign(
    book: Book,
    annotators: Sequence[User],
    *,
    user: User,
    first: Section | None = None,
    last: Section | None = None,
    is_blind: bool = False,
) -> Assignment:
    """Give the whole book, or the chapters from `first` to `last`, to each of the annotators."""
    require(user, "curate")
    if not annotators:
        raise UserError("Choose at least one annotator.")
    if unable := [one for one in annotators if not one.has_perm("annotations.add_label")]:
        raise UserError(f"{unable[0]} may not add labels; make them an annotator first.")
    span, title = book.body, "The whole book"
    if (first := first or last) and (last := last or first):
        if {first.book_id, last.book_id} != {book.pk} or last.position < first.position:
            raise UserError("Choose chapters of this book, the earlier one first.")
        span = Span(first.start_char, last.end_char)
        title = first.title if first == last else f"{first.title} – {last.title}"
    with locked(book):
        assignment = book.assignments.create(
            title=title, start_char=span.start, end_char=span.end, is_blind=is_blind, curator=user
        )
        assignment.annotators.set(annotators)
    return assignment


def close_assignment(assignment: Assignment, *, user: User) -> None:
    """End it for good. If it was blind, its labels come into force and into view."""
    require(user, "curate")
    book = assignment.book
    with changing(book):
        book.assignments.filter(pk=assignment.pk, closed__isnull=True).update(closed=timezone.now())
        put_in_force(book, list(assignment.labels.select_related("value_entity")))
    assignment.refresh_from_db()


def add_comment(book: Book, span: Span, text: str, *, user: User) -> Comment:
    """A comment made in a blind assignment is hidden like its labels."""
    require(user, "add_label")
    check_span(book, span)
    text = text.strip()
    if not 0 < len(text) <= LONGEST_COMMENT or "\0" in text:
        raise UserError(f"A comment is 1 to {LONGEST_COMMENT} characters of text.")
    with locked(book):
        return book.comments.create(
            user=user,
            assignment=covering(open_assignments(book, user), span),
            start_char=span.start,
            end_char=span.end,
            text=text,
        )
