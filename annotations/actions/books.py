"""Add, change and delete books, and store their form, language, body and sections."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.template.defaultfilters import pluralize

from analysis.document.masking import count_words
from analysis.document.names import book_slug
from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.languages import DEFAULT
from analysis.readers.document import FORMS, Author, Document
from annotations.actions.metadata import change_collection
from annotations.arrays import SIGNS, SPEECH_MOODS
from annotations.in_force.cast import apply_cast
from annotations.in_force.narrations import apply_narrations
from annotations.in_force.relations import apply_relations
from annotations.in_force.sections import save_sections
from annotations.in_force.skips import save_skips
from annotations.in_force.speakers import apply_speakers
from annotations.in_force.turns import apply_turns, save_detected, save_script
from annotations.locks import book_changed, changing, lock_until_commit, locked
from annotations.metadata.descriptions import describe, facts_of
from annotations.models import ArrayStore, Book, BookText, Description, Label, StageRun, TurnVector
from annotations.permissions import require

_SLUG = re.compile(r"[-a-zA-Z0-9_]{1,80}")
_LANGUAGE = re.compile(r"[a-z]{2,3}")


def store_structure(book: Book, document: Document) -> None:
    """Store the form, body, sections and script of a document that has the book's own text.

    The caller holds the book's lock. A script's speakers show at once, with no analysis.
    """
    book.form, book.warnings = document.form, list(document.warnings)
    book.body_start, book.body_end = document.body
    book.words = count_words(book.masked, document.body)
    book.save(update_fields=("form", "warnings", "body_start", "body_end", "words"))
    save_sections(book, document.sections)
    if document.script or book.entities.filter(is_in_script=True).exists():
        save_script(book, document.script)
        refresh_dialogue(book)


def store_language(book: Book, language: str) -> None:
    """Change the language, dropping what the old one's models found and keeping every label."""
    book.language, book.findings = language, []
    book.save(update_fields=("language", "findings"))
    derived = (book.dynamics, book.shapes, book.segments, book.stars, book.edges, book.nodes)
    for rows in (book.chunks, book.arcs, book.events, book.mentions, *derived, book.runs):
        rows.all().delete()
    told = (book.narrations, book.narrated, book.scenes)
    for found in (*told, book.relations, book.cast_questions, book.validations, book.locations):
        found.all().delete()
    book.turns.update(scene=None, listeners=[])
    apply_relations(book)
    # A labelled turn stays, and would keep its vector from the other encoder.
    TurnVector.objects.filter(book=book).delete()
    ArrayStore.objects.filter(
        book=book, name__in=(SIGNS, SPEECH_MOODS, "evidence", "words")
    ).delete()
    book.entities.update(is_found=False)
    book.turns.update(model_speaker=None, model_addressee=None, confidence=None, runners_up=[])
    save_detected(book, [])
    refresh_dialogue(book)


def refresh_dialogue(book: Book) -> None:
    """Derive the cast, the turns and the speakers in force again."""
    apply_cast(book)
    apply_turns(book)
    apply_speakers(book)


@dataclass(frozen=True)
class Added:
    book: Book
    is_new: bool


def add_book(
    document: Document,
    *,
    user: User | None = None,
    file_name: str = "",
    slug: str = "",
    collection: str = "",
    is_sample: bool = False,
) -> Added:
    """Store a book and queue its analysis. A text that is already stored is not added again."""
    require(user, "add_book")
    if slug and not _SLUG.fullmatch(slug):
        raise UserError(f"The slug {slug!r} may hold only 1 to 80 letters, digits, - and _.")
    digest = hashlib.sha256(document.text.encode()).hexdigest()
    with transaction.atomic():
        # Another book that is being added may have the same text or slug.
        lock_until_commit("add book")
        book = Book.objects.filter(digest=digest).first()
        is_new = book is None
        if book is None:
            book = _create(document, digest, file_name, _free_slug(slug, document), is_sample)
            book_changed.send(sender=Book, book=book, in_bulk=True)
        elif document.skipped:
            # A file's markup may know more than an earlier reader, or than the stored text tells.
            with changing(book, in_bulk=True):
                save_skips(book, document.skipped)
        if collection.strip():
            change_collection(collection, [book])
    return Added(book, is_new)


def move_body(book: Book, body: Span, *, user: User) -> None:
    """Say where the front matter ends and the back matter begins. Labels outside are kept."""
    require(user, "change_book")
    if not 0 <= body.start < body.end <= book.length:
        raise UserError(f"The body must start before it ends, between 0 and {book.length}.")
    with changing(book):
        if not (words := count_words(book.masked, body)):
            raise UserError("There is no text between those offsets.")
        book.body_start, book.body_end, book.words = body.start, body.end, words
        book.save(update_fields=("body_start", "body_end", "words"))
        apply_narrations(book)
        if book.form != Book.Form.PROSE:
            refresh_dialogue(book)


def check_reading(*, form: str = "", language: str = "") -> None:
    """Refuse an unknown form or a malformed language. An empty one is left to be detected."""
    if form and form not in FORMS:
        raise UserError(f"A form is one of {', '.join(FORMS)}, not {form[:40]!r}.")
    if language and not _LANGUAGE.fullmatch(language):
        raise UserError(f"A language is a code such as en or fr, not {language[:40]!r}.")


def set_language(book: Book, language: str, *, user: User | None = None) -> None:
    """Overrule the language that was detected. The book keeps its labels."""
    require(user, "change_book")
    check_reading(language=language)
    with changing(book):
        if language not in ("", book.language):
            store_language(book, language)


def set_form(
    book: Book, form: str, *, user: User | None = None, document: Document | None = None
) -> None:
    """Overrule the form that was detected, by reading the stored text again as that form.

    A `document` of the same text in that form is used instead: its markup knew more.
    """
    # The readers take a tenth of a second to import, which every command would pay.
    from analysis.readers.formats import reread

    require(user, "change_book")
    check_reading(form=form)
    with changing(book):
        if form not in ("", book.form):
            store_structure(book, document or reread(book.text, form=form))


def retry(book: Book, *, user: User | None = None, in_bulk: bool = False) -> None:
    """Queue whatever is stale, and give a stage that kept failing a fresh set of tries."""
    require(user, "change_book")
    with changing(book, in_bulk=in_bulk):
        book.runs.filter(status=StageRun.Status.FAILED).update(
            status=StageRun.Status.WAITING, attempts=0, error=""
        )


def retry_all() -> None:
    """Queue every book, after a change to what all books are analysed with."""
    for book in Book.objects.order_by("pk"):
        # It may be deleted meanwhile.
        with suppress(UserError):
            retry(book, in_bulk=True)


def delete_book(book: Book, *, user: User | None = None, labels: int = 0) -> None:
    """Delete a book with its labels, provided that the caller knows how many there are."""
    require(user, "delete_book")
    with locked(book):
        stored = book.labels.count()
        if stored != labels:
            counted = f"{stored} label{pluralize(stored)}"
            raise UserError(f"{book} has {counted}; confirm that number to delete it.")
        with connection.cursor() as cursor:
            # The trigger that guards the labels lets those of this one book go.
            cursor.execute("SELECT set_config('narrdb.deleting_book', %s, true)", [str(book.pk)])
        Label.objects.filter(book=book).delete()
        book.edits.all().delete()
        book.delete()


def _free_slug(wanted: str, document: Document) -> str:
    if wanted:
        if Book.objects.filter(slug=wanted).exists():
            raise UserError(f"Another book has the slug {wanted}; choose a different one.")
        return wanted
    stem = book_slug(document.title)
    taken = set(Book.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)


def _create(document: Document, digest: str, file_name: str, slug: str, is_sample: bool) -> Book:
    book = Book.objects.create(
        slug=slug,
        title=_fitted(document.title, "title"),
        language=_fitted(document.language or DEFAULT.code, "language"),
        file_name=_fitted(file_name, "file_name"),
        body_start=document.body.start,
        body_end=document.body.end,
        length=len(document.text),
        words=0,
        digest=digest,
        is_sample=is_sample,
    )
    BookText.objects.create(book=book, text=document.text)
    save_skips(book, document.skipped)
    store_structure(book, document)
    authors = document.metadata.authors or (Author(document.author),)
    facts = facts_of(document.title, replace(document.metadata, authors=authors))
    describe(book, Description.Origin.FILE, facts)
    return book


def _fitted(value: str, field: str) -> str:
    """The value as its column can hold it. A file's name may not be valid Unicode."""
    limit = getattr(Book._meta.get_field(field), "max_length", None)
    return value.encode(errors="replace").decode()[:limit]
