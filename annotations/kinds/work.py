"""Where a story of a collection starts and what it is called, or that none starts there."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.errors import UserError
from annotations.in_force.sections import labelled_starts, section_at, work_started_by
from annotations.kinds.section import (
    OnStart,
    SectionKind,
    anchor,
    clean_title,
    existing_section,
    place_to_start,
    quoted,
)
from annotations.labelling.recording import recording
from annotations.models import Book, Label


def start_work(book: Book, offset: int, title: str, *, user: User) -> Label:
    """Start a work at this offset, and a section if none starts there; or rename that work."""
    with recording(book, user) as recorder:
        title, span = clean_title(title), place_to_start(book, offset)
        old = work_started_by(section_at(book, offset))
        if title != old and book.sections.filter(work__iexact=title).exclude(work=old).exists():
            raise UserError(f"Another work of {book} is called “{title}”; tell them apart.")
        if old:
            recorder.describe(f"Renamed the work “{old}” to “{title}”")
        recorder.describe(f"Started the work “{title}” at {quoted(book, span)}")
        if labelled_starts(book, Label.Kind.SECTION).get(span.start) == "":
            recorder.on_span(Label.Kind.SECTION, span, value=title)
        return recorder.on_span(Label.Kind.WORK, span, value=title)


def join_work(book: Book, offset: int, *, user: User) -> Label:
    """Say that no work starts at the section at this offset: it carries on the work before."""
    with recording(book, user) as recorder:
        span = anchor(book, offset)
        if not book.labels.counted().filter(kind=Label.Kind.WORK, start_char=span.start):
            existing_section(book, offset)
        if title := work_started_by(section_at(book, offset)):
            recorder.describe(f"Joined the work “{title}” to the one before")
        recorder.describe(f"No work starts at {quoted(book, span)}")
        return recorder.on_span(Label.Kind.WORK, span, value="")


class WorkLabel(OnStart):
    """Start or rename a story of a collection, or join one to the story before."""

    kind = serializers.ChoiceField(["work"])

    def record(self, **given: Any) -> Label:
        if given["value"] is None:
            return join_work(self.labelled_book, given["start_char"], user=self.user)
        return start_work(self.labelled_book, given["start_char"], given["value"], user=self.user)


class WorkKind(SectionKind):
    name = Label.Kind.WORK
    api_forms = (WorkLabel,)
    tie_question = "The work that starts at {}"

    def title_at(self, book: Book, offset: int) -> str:
        return work_started_by(section_at(book, offset))


KIND = WorkKind()
