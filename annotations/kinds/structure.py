"""Derive each segment's category, and a book's concept."""

from collections import defaultdict

from django.contrib.auth.models import User

from analysis.document.spans import Span, overlapping
from analysis.errors import UserError
from analysis.languages import PROFILES
from analysis.readers.document import one_line
from annotations.bulk import Changes
from annotations.in_force.precedence import Decision, decide
from annotations.labelling.kind import check_span, quote_briefly
from annotations.labelling.recording import recording
from annotations.models import Book, Category, Label, Segment
from annotations.models.structure import CATEGORY_LENGTH


def categories(language: str) -> dict[str, tuple[str, ...]]:
    """Each one's example sentences. A language without models has none."""
    built_in = PROFILES[language].meaning.examples if language in PROFILES else {}
    own = Category.objects.filter(language=language)
    return {**built_in, **{one.name: tuple(one.examples) for one in own}}


def category_name(given: str) -> str:
    if not 0 < len(name := one_line(given).lower()) <= CATEGORY_LENGTH:
        raise UserError(f"A category's name has 1 to {CATEGORY_LENGTH} characters.")
    return name


def apply_structure(book: Book) -> None:
    """A label counts for each segment that it shares at least half of the shorter one with."""
    segments = list(book.segments.all())
    spans, votes = [segment.span for segment in segments], defaultdict(list)
    for label in book.labels.counted().filter(kind=Label.Kind.STRUCTURE):
        for place in overlapping(spans, label.span):
            shorter = min(end - start for start, end in (spans[place], label.span))
            if 2 * spans[place].overlap(label.span) >= shorter:
                votes[place].append(label)
    changes = Changes(Segment)
    for place, segment in enumerate(segments):
        verdict = decide(votes[place]) if place in votes else Decision()
        category = verdict.label.value if verdict.label else segment.model_category
        changes.set(segment, category=category, source=verdict.source, disputed=verdict.disputed)
    changes.save()


def label_structure(book: Book, span: Span, category: str, *, user: User) -> Label:
    """Of the segment that the span overlaps most."""
    with recording(book, user) as recorder:
        check_span(book, span)
        if (name := category_name(category)) not in (known := categories(book.language)):
            raise UserError(f"A category is one of {', '.join(known)}, not {name!r}.")
        near = book.segments.filter(start_char__lt=span.end, end_char__gt=span.start)
        if not (segment := max(near, key=lambda one: span.overlap(one.span), default=None)):
            raise UserError("There is no segment at that place; wait until the book is analysed.")
        recorder.describe(f"Marked {quote_briefly(book.text[slice(*segment.span)])} as: {name}")
        return recorder.on_span(Label.Kind.STRUCTURE, segment.span, value=name)
