"""Where a section starts and what it is called, or that none starts there."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.in_force.narrations import apply_narrations
from annotations.in_force.sections import apply_sections, opening_words, section_at
from annotations.labelling.api_forms import NewLabel, Offset, Text
from annotations.labelling.kind import CurrentValues, LabelKind, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import recording
from annotations.models import Book, Label, Section
from annotations.models.fields import NAME_LENGTH


def start_section(book: Book, offset: int, title: str, *, user: User) -> Label:
    """Start a section at the word at this offset. One that starts there already gets the title."""
    with recording(book, user) as recorder:
        title, span = clean_title(title), place_to_start(book, offset)
        if section := section_at(book, offset):
            recorder.describe(f"Renamed the section “{section}” to “{title}”")
        recorder.describe(f"Started the section “{title}” at {quoted(book, span)}")
        return recorder.on_span(Label.Kind.SECTION, span, value=title)


def rename_section(book: Book, offset: int, title: str, *, user: User) -> Label:
    """Give a new title to the section that starts at this offset."""
    with recording(book, user) as recorder:
        title, section = clean_title(title), existing_section(book, offset)
        recorder.describe(f"Renamed the section “{section}” to “{title}”")
        return recorder.on_span(Label.Kind.SECTION, anchor(book, offset), value=title)


def join_section(book: Book, offset: int, *, user: User) -> Label:
    """Join the section that starts at this offset to the text before it."""
    with recording(book, user) as recorder:
        span = anchor(book, offset)
        if section := section_at(book, offset):
            if section.position == 0 and not book.text[book.body_start : span.start].strip():
                raise UserError(f"Nothing comes before “{section}” to join it to.")
            recorder.describe(f"Joined the section “{section}” to the one before")
        elif not book.labels.counted().filter(kind=Label.Kind.SECTION, start_char=span.start):
            existing_section(book, offset)
        recorder.describe(f"No section starts at {quoted(book, span)}")
        return recorder.on_span(Label.Kind.SECTION, span, value="")


def clean_title(given: str) -> str:
    """Return the title on one line, or raise `UserError`."""
    if not 0 < len(title := one_line(given)) <= NAME_LENGTH:
        raise UserError(f"A title has 1 to {NAME_LENGTH} characters.")
    return title


def anchor(book: Book, offset: int) -> Span:
    """Return the span of a label on what starts at this offset, or raise `UserError`."""
    if not 0 <= offset < book.length or not (words := opening_words(book.text, offset)):
        raise UserError(f"No text starts at {offset}; give an offset from 0 to {book.length - 1}.")
    return words


def place_to_start(book: Book, offset: int) -> Span:
    """Like `anchor`, for a place that is in the body or starts a section already."""
    span = anchor(book, offset)
    if not book.body_start <= span.start < book.body_end and not section_at(book, offset):
        raise UserError(f"That is outside the body, from {book.body_start} to {book.body_end}.")
    return span


def existing_section(book: Book, offset: int) -> Section:
    """Return the section that starts at this offset, or raise `UserError`."""
    anchor(book, offset)
    if section := section_at(book, offset):
        return section
    raise UserError(f"No section starts at {offset}; give a start_char of the table sections.")


def quoted(book: Book, span: Span) -> str:
    return quote_briefly(book.text[slice(*span)])


class OnStart(NewLabel):
    start_char = Offset(help_text="In code points.")
    value = Text(allow_null=True, help_text="Its title. Null joins it to the one before.")


class SectionLabel(OnStart):
    """Start or rename a section, or join one to the section before."""

    kind = serializers.ChoiceField(["section"])

    def record(self, **given: Any) -> Label:
        if given["value"] is None:
            return join_section(self.labelled_book, given["start_char"], user=self.user)
        return start_section(
            self.labelled_book, given["start_char"], given["value"], user=self.user
        )


class SectionKind(LabelKind):
    """Its value is the title of what starts at its span, or is empty if nothing does."""

    name = Label.Kind.SECTION
    is_judgement = False
    has_span = True
    nests = True
    api_forms: tuple[type[NewLabel], ...] = (SectionLabel,)
    tie_question = "The section that starts at {}"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        title = clean_title(said.value) if said.value else ""
        return [self.new(anchor(target.book, target.span(said).start), value=title)]

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_sections(book)
        apply_narrations(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        return self.title_at(current.book, label.span.start) == label.value

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        title = self.title_at(current.book, label.span.start)
        what = f"The {self.name} “{title}”" if title else f"No {self.name}"
        return f"{what} starts at {current.quote(label)}."

    def value_in_words(self, label: Label) -> str:
        return label.value or "none"

    def title_at(self, book: Book, offset: int) -> str:
        """Return the title in force of what starts at the offset, or "" if nothing does."""
        return str(section_at(book, offset) or "")


KIND = SectionKind()
