"""Add a novel of the Project Dialogism Novel Corpus, with its annotations as labels."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from analysis.corpora.pdnc import CREDIT, AnnotatedBook, GoldCharacter
from analysis.document.names import distinct, fold
from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.books import add_book
from annotations.character_names import clean_name
from annotations.exchange.storing import store_labels
from annotations.kinds.cast import CastMember, record_cast
from annotations.labelling.portable import PortableLabel
from annotations.labelling.recording import recording
from annotations.metadata.descriptions import describe, facts_of
from annotations.models import Answer, Book, Description, Gender, Label
from annotations.permissions import find_or_add_annotator

USERNAME = "Project-Dialogism-Novel-Corpus"


@dataclass(frozen=True)
class ImportedNovel:
    book: Book
    added: int


def import_pdnc(
    novel: AnnotatedBook, *, slug: str = "", collection: str = "", user: User | None = None
) -> ImportedNovel:
    """Add the novel and its labels, as an annotator's, so that the team's own can overrule them."""
    with transaction.atomic():
        book = add_book(novel.document, user=user, slug=slug, collection=collection).book
        if not all(book.body.covers(turn.span) for turn, _ in novel.turns):
            raise UserError(f"{book.slug} has quotations outside its body; move the body's ends.")
        summary = f"Imported the quotations, speakers and cast from {CREDIT}"
        with recording(book, find_or_add_annotator(USERNAME), summary) as recorder:
            # A text that was stored already has not been described by the corpus's indexes.
            describe(book, Description.Origin.FILE, facts_of("", novel.document.metadata))
            members = [_member(one) for one in novel.cast if one.name not in Answer.values]
            cast = record_cast(recorder, list({fold(one.name): one for one in members}.values()))
            recorder.put_in_force()
            labels = store_labels(
                recorder, list(_portable_labels(novel, book.body)), is_trusted=True
            )
    return ImportedNovel(book, cast.changed + labels.added)


def _member(character: GoldCharacter) -> CastMember:
    names = distinct(map(clean_name, [character.name, *filter(fold, character.aliases)]))
    gender = None if character.gender == Gender.UNKNOWN else character.gender
    return CastMember(names[0], tuple(names[1:]), gender)


def _portable_labels(novel: AnnotatedBook, body: Span) -> Iterator[PortableLabel]:
    """Each quotation label reaches back to the last, so that no other speech is left between."""
    start, outermost = body.start, {"depth": 0}
    for number, (turn, speaker) in enumerate(novel.turns, start=1):
        region, speech = Span(start, turn.span.end), turn.stretches
        yield PortableLabel(
            number, Label.Kind.QUOTATION, span=region, stretches=speech, details=outermost
        )
        yield PortableLabel(number, Label.Kind.SPEAKER, speaker, span=turn.span, stretches=speech)
        start = region.end
    if start < body.end:
        yield PortableLabel(
            len(novel.turns), Label.Kind.QUOTATION, span=Span(start, body.end), details=outermost
        )
