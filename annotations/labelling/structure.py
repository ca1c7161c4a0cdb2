"""Derive each segment's category, and a book's concept."""

from collections import defaultdict
from collections.abc import Iterable

from analysis.document.spans import overlapping
from analysis.errors import UserError
from analysis.languages import PROFILES
from analysis.readers.document import one_line
from annotations.labelling.verdicts import Verdict, decide, decide_each
from annotations.models import Book, Category, Label, Segment, Source
from annotations.models.structure import CATEGORY_LENGTH
from annotations.rows import Changes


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
        verdict = decide(votes[place]) if place in votes else Verdict()
        category = verdict.label.value if verdict.label else segment.model_category
        changes.set(segment, category=category, source=verdict.source, disputed=verdict.disputed)
    changes.save()


def concepts(books: Iterable[Book]) -> dict[int, str]:
    """By book, where a curator has said."""
    labels = Label.objects.counted().filter(
        book__in=books, kind=Label.Kind.CONCEPT, role=Source.CURATOR
    )
    verdicts = decide_each(labels, lambda label: label.book_id)
    return {book: verdict.label.value for book, verdict in verdicts.items() if verdict.label}
