from collections.abc import Iterable

from django.contrib.auth.models import User

from analysis.errors import UserError
from analysis.structure.concept import CONCEPTS
from annotations.in_force.precedence import decide_each
from annotations.labelling.recording import recording
from annotations.models import Book, Label, Source
from annotations.permissions import require


def read_concept(given: str) -> str:
    if (concept := given.strip().lower()) not in CONCEPTS:
        raise UserError(f"A concept is high or low, not {given[:40]!r}.")
    return concept


def label_concept(book: Book, concept: str, *, user: User) -> Label:
    require(user, "curate")
    concept = read_concept(concept)
    with recording(book, user, f"The story's concept is {concept}") as recorder:
        return recorder.on_cast(Label.Kind.CONCEPT, Label.THE_BOOK, value=concept)


def concepts(books: Iterable[Book]) -> dict[int, str]:
    """By book, where a curator has said."""
    labels = Label.objects.counted().filter(
        book__in=books, kind=Label.Kind.CONCEPT, role=Source.CURATOR
    )
    verdicts = decide_each(labels, lambda label: label.book_id)
    return {book: verdict.label.value for book, verdict in verdicts.items() if verdict.label}
