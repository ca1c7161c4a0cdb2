"""The part that a passage plays in the story, such as tension or victory."""

from collections import defaultdict
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span, overlapping
from analysis.errors import UserError
from analysis.languages import PROFILES
from analysis.readers.document import one_line
from annotations.bulk import Changes
from annotations.in_force.precedence import Decision, decide
from annotations.labelling.api_forms import OnSpan, Text
from annotations.labelling.kind import CurrentValues, LabelKind, check_span, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import recording
from annotations.models import Book, Category, Label, Segment
from annotations.models.structure import CATEGORY_LENGTH


def categories(language: str) -> dict[str, tuple[str, ...]]:
    """Return each category's example sentences. A language without models has none built in."""
    built_in = PROFILES[language].meaning.examples if language in PROFILES else {}
    own = Category.objects.filter(language=language)
    return {**built_in, **{one.name: tuple(one.examples) for one in own}}


def category_name(given: str) -> str:
    """Return the name as it is stored, or raise `UserError`."""
    if not 0 < len(name := one_line(given).lower()) <= CATEGORY_LENGTH:
        raise UserError(f"A category's name has 1 to {CATEGORY_LENGTH} characters.")
    return name


def apply_structure(book: Book) -> None:
    """Derive each segment's category in force.

    A label counts for each segment that it shares at least half of the shorter one with.
    """
    segments = list(book.segments.all())
    spans, votes = [segment.span for segment in segments], defaultdict(list)
    for label in book.labels.counted().filter(kind=Label.Kind.STRUCTURE):
        for place in overlapping(spans, label.span):
            shorter = min(end - start for start, end in (spans[place], label.span))
            if 2 * spans[place].overlap(label.span) >= shorter:
                votes[place].append(label)
    changes = Changes(Segment)
    for place, segment in enumerate(segments):
        decision = decide(votes[place]) if place in votes else Decision()
        category = decision.label.value if decision.label else segment.model_category
        changes.set(segment, category=category, source=decision.source, disputed=decision.disputed)
    changes.save()


def label_structure(book: Book, span: Span, category: str, *, user: User) -> Label:
    """Give a category to the segment that the span overlaps most."""
    with recording(book, user) as recorder:
        check_span(book, span)
        if (name := category_name(category)) not in (known := categories(book.language)):
            raise UserError(f"A category is one of {', '.join(known)}, not {name!r}.")
        if not (segment := _segment_at(book, span)):
            raise UserError("There is no segment at that place; wait until the book is analysed.")
        recorder.describe(f"Marked {quote_briefly(book.text[slice(*segment.span)])} as: {name}")
        return recorder.on_span(Label.Kind.STRUCTURE, segment.span, value=name)


class StructureLabel(OnSpan):
    """The part that the segment which the span overlaps most plays in the story."""

    kind = serializers.ChoiceField(["structure"])
    value = Text(help_text="A category, such as tension or none.")

    def record(self, **given: Any) -> Label:
        return label_structure(self.labelled_book, self.span, given["value"], user=self.user)


class StructureKind(LabelKind):
    name = Label.Kind.STRUCTURE
    is_judgement = False
    has_span = True
    api_forms = (StructureLabel,)
    tie_question = "The category of {}"

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        """Its category need not be defined here: the label must not be lost for that."""
        return [self.new(target.span(said), value=category_name(said.value))]

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_structure(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        segments = current.book.segments.filter(start_char=label.span.start)
        return not segments.exclude(category=label.value).exists()

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        if segment := _segment_at(current.book, label.span):
            note = current.model_note(segment.source)
            return f"{current.quote(label)} is marked as: {segment.category}{note}."
        return f"{current.quote(label)} is in no segment."


KIND = StructureKind()


def _segment_at(book: Book, span: Span) -> Segment | None:
    near = book.segments.filter(start_char__lt=span.end, end_char__gt=span.start)
    return max(near, key=lambda one: span.overlap(one.span), default=None)
