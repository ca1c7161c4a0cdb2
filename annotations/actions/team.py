"""Assign chapters, close assignments, comment on labels and adjudicate disputes."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils import timezone

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.in_force.visibility import covering_assignment, open_assignments
from annotations.kinds.gender import record_gender
from annotations.kinds.speaker import Speaker, record_speaker
from annotations.labelling.kind import check_span
from annotations.labelling.recording import put_in_force, recording
from annotations.locks import changing, locked
from annotations.lookups import Levels
from annotations.models import Assignment, Book, Comment, Entity, Label, Section, Turn
from annotations.permissions import require
from annotations.teamwork.agreement import labelled_item
from annotations.teamwork.assignments import split_chapters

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
        _check_chapters(book, first, last)
        span = Span(first.start_char, last.end_char)
        title = first.title if first == last else f"{first.title} – {last.title}"
    with locked(book):
        assignment = book.assignments.create(
            title=title, start_char=span.start, end_char=span.end, is_blind=is_blind, curator=user
        )
        assignment.annotators.set(annotators)
    return assignment


def share_out(
    book: Book,
    annotators: Sequence[User],
    *,
    user: User,
    first: Section | None = None,
    last: Section | None = None,
    overlap: float = 0,
    is_blind: bool = False,
) -> list[Assignment]:
    """Give everybody the opening chapters, and each person an even part of the others.

    `overlap` is the share of the turns that everybody labels. Parts are whole chapters.
    """
    require(user, "curate")
    if len(annotators) < 2:
        raise UserError("Choose at least two annotators to share the chapters among.")
    if not 0 <= overlap < 1:
        raise UserError("The overlap must be from 0% to 99%.")
    teams = [*([annotators] if overlap else []), *([one] for one in annotators)]
    with locked(book):
        chapters = list(book.sections.all())
        if (first := first or last) and (last := last or first):
            _check_chapters(book, first, last)
            chapters = [one for one in chapters if first.position <= one.position <= last.position]
        if len(chapters) < len(teams):
            raise UserError(
                f"That takes {len(teams)} chapters, and there are only {len(chapters)}; "
                "choose fewer people, or give everybody all of it."
            )
        turns = Levels(places := book.turns.values_list(*Turn.PLACE))
        sizes = [
            # Until a book is analysed, the length of a chapter is all there is to go by.
            len(turns.touching(one.span)) if places else one.end_char - one.start_char
            for one in chapters
        ]
        parts = [
            chapters[at.start : at.stop] for at in split_chapters(sizes, len(annotators), overlap)
        ]
        return [
            assign(book, team, user=user, first=part[0], last=part[-1], is_blind=is_blind)
            for team, part in zip(teams, parts, strict=True)
        ]


def _check_chapters(book: Book, first: Section, last: Section) -> None:
    if {first.book_id, last.book_id} != {book.pk} or last.position < first.position:
        raise UserError("Choose chapters of this book, the earlier one first.")


def close_assignment(assignment: Assignment, *, user: User) -> None:
    """End an assignment for good. If it was blind, its labels come into force and view."""
    require(user, "curate")
    book = assignment.book
    with changing(book):
        book.assignments.filter(pk=assignment.pk, closed__isnull=True).update(closed=timezone.now())
        put_in_force(book, list(assignment.labels.select_related("value_entity")))
    assignment.refresh_from_db()


def adjudicate(about: Turn | Entity, answer: Speaker, *, user: User) -> Label:
    """Settle a turn's speaker or a character's gender.

    A decision between blind labels would give them away, so it waits with their assignment.
    """
    require(user, "curate")
    with recording(about.book, user) as recorder:
        hidden_by = _hidden_by(about, user)
        # A curator's own blind assignment must not hold back a decision on public labels.
        recorder.assignments = [hidden_by] if hidden_by else []
        if isinstance(about, Turn):
            return record_speaker(recorder, about.span, answer, must_exist=True)
        return record_gender(recorder, about, str(answer))


def discuss(about: Turn | Entity, text: str, *, user: User) -> Comment:
    """Comment on a turn's speaker, or on a character's gender at their first mention."""
    require(user, "add_label")
    book = about.book
    with locked(book):
        hidden_by = _hidden_by(about, user)
        if isinstance(about, Turn):
            return add_comment(book, about.span, text, user=user, hidden_by=hidden_by)
        mention = about.mentions.order_by("start_char", "end_char").first()
        if mention is None:
            raise UserError("A comment needs a place in the text, and nothing mentions them.")
        # A gender is blind in any blind assignment, wherever the first mention lies.
        hidden_by = hidden_by or covering_assignment(open_assignments(book, user), None)
        return add_comment(book, mention.span, text, user=user, hidden_by=hidden_by)


def _hidden_by(about: Turn | Entity, user: User) -> Assignment | None:
    """A row waits with one assignment, whose closing would give away another's labels."""
    item = labelled_item(about, user)
    assignments = item.hidden_by if item else set()
    if len(assignments) > 1:
        raise UserError(
            "These labels belong to several open blind assignments; close all but one first."
        )
    return next(iter(assignments), None)


def add_comment(
    book: Book, span: Span, text: str, *, user: User, hidden_by: Assignment | None = None
) -> Comment:
    """Comment on a span. A comment in or on a blind assignment is hidden like its labels."""
    require(user, "add_label")
    check_span(book, span)
    text = text.strip()
    if not 0 < len(text) <= LONGEST_COMMENT or "\0" in text:
        raise UserError(f"A comment is 1 to {LONGEST_COMMENT} characters of text.")
    with locked(book):
        return book.comments.create(
            user=user,
            assignment=hidden_by or covering_assignment(open_assignments(book, user), span),
            start_char=span.start,
            end_char=span.end,
            text=text,
        )
