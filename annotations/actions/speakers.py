"""Record who speaks a turn."""

from django.contrib.auth.models import User
from django.db.models import F

from analysis.errors import UserError
from analysis.spans import Span, trim
from annotations.actions.recording import Recorder, recording
from annotations.models import Book, Entity, Label, Quotation, Turn


def label_speaker(book: Book, span: Span, speaker: Entity | str, *, user: User) -> Label:
    """Say who speaks the turn that `span` overlaps most.

    `speaker` is a character, or a name or alias; a new name adds a character. A span that
    overlaps no turn becomes a quotation.
    """
    with recording(book, user) as recorder:
        return record_speaker(recorder, span, speaker)


def record_speaker(recorder: Recorder, span: Span, speaker: Entity | str) -> Label:
    book = recorder.book
    if not 0 <= span.start < span.end <= book.length:
        raise UserError(f"A span must start before it ends, between 0 and {book.length}.")
    character = recorder.character(speaker)
    stretches = _stretches_of_turn(book, span) or _add_quotation(recorder, span)
    return recorder.on_span(
        Label.Kind.SPEAKER, stretches, value=character.name, value_entity=character
    )


def _stretches_of_turn(book: Book, span: Span) -> list[Span]:
    turns = Turn.objects.filter(book=book, start_char__lt=span.end, end_char__gt=span.start)
    stretches = [
        [quotation.span for quotation in turn.quotations.all()]
        for turn in turns.prefetch_related("quotations")
    ]
    return max(stretches, key=lambda turn: sum(map(span.overlap, turn)), default=[])


def _add_quotation(recorder: Recorder, span: Span) -> list[Span]:
    book = recorder.book
    span = trim(book.text, span)
    if span.start == span.end:
        raise UserError("That span holds only white space.")
    recorder.on_span(Label.Kind.QUOTATION, [span])
    if book.body.covers(span):
        place = {"start_char": span.start, "end_char": span.end}
        turns = Turn.objects.filter(book=book)
        position = turns.filter(start_char__lt=span.start).count()
        turns.filter(position__gte=position).update(position=F("position") + 1)
        turn = Turn.objects.create(book=book, position=position, **place)
        Quotation.objects.create(book=book, turn=turn, text=book.text[slice(*span)], **place)
    return [span]
