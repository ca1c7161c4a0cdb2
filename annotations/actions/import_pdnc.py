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
from annotations.actions.import_cast import record_cast
from annotations.actions.importers import find_or_add_annotator
from annotations.actions.recording import recording
from annotations.catalogue.descriptions import describe
from annotations.catalogue.facts import facts_of
from annotations.exchange.replaying import replay
from annotations.exchange.statements import Statement
from annotations.labelling.names import clean_name
from annotations.models import Answer, Book, Description, Gender, Label
from annotations.sheets.cast import Member

USERNAME = "Project-Dialogism-Novel-Corpus"


@dataclass(frozen=True)
class ImportedNovel:
    book: Book
    added: int


def import_pdnc(
    novel: AnnotatedBook, *, slug: str = "", collection: str = "", user: User | None = None
) -> ImportedNovel:
    """The labels are an annotator's, so that the team's own can dispute or overrule them."""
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
            labels = replay(recorder, list(_statements(novel, book.body)), is_trusted=True)
    return ImportedNovel(book, cast.changed + labels.added)


def _member(character: GoldCharacter) -> Member:
    names = distinct(map(clean_name, [character.name, *filter(fold, character.aliases)]))
    gender = None if character.gender == Gender.UNKNOWN else character.gender
    return Member(names[0], tuple(names[1:]), gender)


def _statements(novel: AnnotatedBook, body: Span) -> Iterator[Statement]:
    """Each quotation label reaches back to the last, so that no other speech is left between."""
    start = body.start
    for number, (turn, speaker) in enumerate(novel.turns, start=1):
        region, speech = Span(start, turn.span.end), turn.stretches
        yield Statement(number, Label.Kind.QUOTATION, span=region, stretches=speech)
        yield Statement(number, Label.Kind.SPEAKER, speaker, span=turn.span, stretches=speech)
        start = region.end
    if start < body.end:
        yield Statement(len(novel.turns), Label.Kind.QUOTATION, span=Span(start, body.end))
