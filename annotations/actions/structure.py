"""Store how a book's text is built: its form, language, body, sections and script."""

import re

from analysis.document.spans import Span
from analysis.readers.document import Document
from annotations.arrays import SPEECH_MOODS
from annotations.labelling.cast import apply_cast
from annotations.labelling.scripts import save_script
from annotations.labelling.speakers import apply_speakers
from annotations.labelling.turns import apply_turns, save_detected
from annotations.models import ArrayStore, Book, Section, TurnVector

_WORD = re.compile(r"\S+")


def count_words(text: str, body: Span) -> int:
    return sum(1 for _ in _WORD.finditer(text, *body))


def store_structure(book: Book, document: Document) -> None:
    """The document has the book's own text, so every label stays where it is.

    The caller holds the book's lock. A script's speakers show at once, with no analysis.
    """
    book.form, book.warnings = document.form, list(document.warnings)
    book.body_start, book.body_end = document.body
    book.words = count_words(document.text, document.body)
    book.save(update_fields=("form", "warnings", "body_start", "body_end", "words"))
    book.sections.all().delete()
    Section.objects.bulk_create(
        Section(
            book=book,
            position=position,
            title=section.title,
            part=section.part,
            place=section.place,
            start_char=section.span.start,
            end_char=section.span.end,
        )
        for position, section in enumerate(document.sections)
    )
    if document.script or book.entities.filter(is_in_script=True).exists():
        save_script(book, document.script)
        refresh_dialogue(book)


def store_language(book: Book, language: str) -> None:
    """What the models of the old language found goes, and every label stays."""
    book.language = language
    book.save(update_fields=("language",))
    derived = (book.dynamics, book.shapes, book.segments, book.stars, book.edges, book.nodes)
    for rows in (book.chunks, book.arcs, book.events, book.mentions, *derived, book.runs):
        rows.all().delete()
    # A labelled turn stays, and would keep its vector from the other encoder.
    TurnVector.objects.filter(book=book).delete()
    ArrayStore.objects.filter(book=book, name__in=(SPEECH_MOODS, "evidence")).delete()
    book.entities.update(is_found=False)
    book.turns.update(model_speaker=None, model_addressee=None, confidence=None, runners_up=[])
    save_detected(book, [])
    refresh_dialogue(book)


def refresh_dialogue(book: Book) -> None:
    apply_cast(book)
    apply_turns(book)
    apply_speakers(book)
